//! What the window holds after many rounds of adding a mesh, running a built-in operator, a user's
//! kernel and an edit, undoing them and removing the mesh. Anything that grows with the rounds is a leak.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui_kittest::kittest::Queryable;
use meshlens::render::Graphics;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Outcome;
use crate::headless::{self, Window, settle};

const ROUNDS: usize = 1000;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|cause| cause.to_string())
    }
}

fn round(window: &mut Window, mesh: &Path) -> Outcome {
    window.input_mut().dropped_files.push(Arc::new(Dropped(mesh.into())));
    settle(window)?;
    let operators = ["curvature", "copied", "subdivide"];
    for operator in operators {
        headless::run(window, operator)?;
    }
    window.render()?;
    for _ in operators {
        window.get_by_role_and_label(egui::Role::Button, "Undo").click();
        settle(window)?;
    }
    let entry = window.state().workspace().document.meshes().active().ok_or("no mesh")?;
    let (menu, found) = (
        format!("More for {}", entry.name),
        (entry.history.steps().len(), entry.history.position()),
    );
    for label in [&menu, "Remove"] {
        window.get_by_role_and_label(egui::Role::Button, label).click();
        settle(window)?;
    }
    match (found, window.state().workspace().document.meshes().entries().len()) {
        ((4, 0), 1) => Ok(()),
        found => {
            Err(format!("the round ended with these steps, place and meshes: {found:?}").into())
        }
    }
}

/// Of this process and its children.
fn holdings(graphics: &Graphics) -> Outcome<String> {
    let (mut system, own) = (System::new()?, sysinfo::get_current_pid()?);
    let wanted = ProcessRefreshKind::nothing().with_memory().with_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let is_ours =
        |process: &&sysinfo::Process| process.pid() == own || process.parent() == Some(own);
    let (processes, threads): (Vec<_>, Vec<_>) = system
        .processes()
        .values()
        .filter(is_ours)
        .partition(|process| process.thread_kind().is_none());
    let host: u64 = processes.iter().map(|process| process.memory()).sum();
    let descriptors: usize = processes.iter().filter_map(|process| process.open_files()).sum();
    let adapter = graphics
        .device
        .generate_allocator_report()
        .map(|report| report.total_allocated_bytes >> 10);
    let query = ["--query-gpu=memory.used", "--format=csv,noheader"];
    let card = std::process::Command::new("nvidia-smi").args(query).output();
    Ok(format!(
        "host {} MiB, adapter {}, card {}, {descriptors} descriptors, {} processes, {} threads",
        host >> 20,
        adapter.map_or("unknown".into(), |size| format!("{size} KiB")),
        card.map_or("none".into(), |output| String::from_utf8_lossy(&output.stdout)
            .trim()
            .to_owned()),
        processes.len(),
        threads.len(),
    ))
}

pub fn measure(mesh: &Path) -> Outcome {
    let (folder, graphics) = (tempfile::tempdir()?, Graphics::open()?);
    std::fs::write(folder.path().join("copied.cu"), headless::edge_length_source()?)?;
    let mut window = headless::window(&graphics, mesh, Vec::new(), folder.path());
    settle(&mut window)?;
    for done in 1..=ROUNDS {
        round(&mut window, mesh)?;
        if done % 100 == 0 {
            println!("after {done}: {}", holdings(&graphics)?);
        }
    }
    Ok(())
}
