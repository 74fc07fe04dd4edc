//! The manual's commands and links.

use std::path::{Path, PathBuf};

use meshlens::ops::Operator;

use crate::command_line::{folder, printed};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const COMMANDS: [&str; 7] = ["info", "run", "render", "bench", "ops", "doctor", "completions"];

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    Path::new(ROOT).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files_in("docs")
        .chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// One that opens the window is drawn into a file, as `scripts/run` does without a display. Those
/// that build, install or test are what runs this, so they are only looked for.
#[test]
fn the_commands_work() {
    let (folder, mut ran) = (folder(), 0);
    for name in ["assets", "examples"] {
        std::fs::create_dir(folder.path().join(name)).unwrap();
        for file in files_in(name).filter(|path| path.is_file()) {
            std::fs::copy(&file, folder.path().join(name).join(file.file_name().unwrap())).unwrap();
        }
    }
    for (_, page) in pages() {
        let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        for line in blocks.flat_map(str::lines) {
            let line = line.split(" #").next().unwrap().trim();
            let (program, words) = line.split_once(' ').unwrap_or((line, ""));
            if program.contains('/') {
                assert!(Path::new(ROOT).join(program).is_file(), "{line}");
            }
            if words.is_empty() || !["meshlens", "scripts/run"].contains(&program) {
                continue;
            }
            let is_command = COMMANDS.contains(&words.split(' ').next().unwrap());
            let words = if is_command {
                words.into()
            } else {
                format!("render {words} -o a.png --size 200x200")
            };
            assert!(!printed(&folder, &words).is_empty(), "{line}");
            ran += 1;
        }
    }
    assert!(ran >= 10, "{ran}");
}

#[test]
fn the_links_lead_somewhere() {
    for (path, page) in pages() {
        let prose: String = page.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.is_file(), "{link} in {}", path.display());
            if !heading.is_empty() {
                let text =
                    std::fs::read_to_string(target).unwrap().to_lowercase().replace(' ', "-");
                assert!(text.contains(&format!("#-{heading}\n")), "{link} in {}", path.display());
            }
        }
    }
}

/// From what `meshlens ops NAME` prints.
fn reference() -> String {
    let folder = folder();
    let mut page = "# Operator reference\n\nThis page lists every built-in operator with its \
        parameters, as `meshlens ops NAME` prints them.\n[Operators](operators.md) helps you \
        choose one. The page is generated from the operators' own descriptions:\n\
        after changing one, run the tests with `UPDATE_REFERENCE=1`.\n"
        .to_owned();
    for name in Operator::all().iter().map(Operator::name) {
        let text = printed(&folder, &format!("ops {name}")).replace('<', "\\<").replace('|', "\\|");
        let mut blocks = text.trim().split("\n\n");
        let description = blocks.next().unwrap().split_once(": ").unwrap().1;
        page += &format!("\n## {name}\n\n{}\n", description.replace("\nAlso", "\n\nAlso"));
        for (row, block) in blocks.enumerate() {
            if row == 0 {
                page += "\n| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n";
            }
            let (head, help) = block.split_once('\n').unwrap_or((block, ""));
            let (key, rest) = head.trim().split_once(": ").unwrap();
            let (takes, default) = rest.strip_suffix(')').unwrap().rsplit_once(" (").unwrap();
            let default =
                default.strip_prefix("default ").map_or(default.into(), |text| format!("`{text}`"));
            page += &format!("| `{key}` | {takes} | {default} | {} |\n", help.trim());
        }
    }
    page
}

#[test]
fn the_operator_reference_is_current() {
    let path = Path::new(ROOT).join("docs/reference.md");
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == reference();
    assert!(is_current, "run the tests with UPDATE_REFERENCE=1");
}
