//! Files that change while they are shown.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::Domain;

use crate::driver::{RECTANGLE, Window};
use crate::support::{points, values};
use crate::window::Dropped;

in_both_windows!(changed_files_are_read_again, a_file_that_never_rests_is_followed);

fn changed_files_are_read_again(mut window: Window) {
    let [mesh, table] = ["a.obj", "heat.csv"].map(|name| window.folder.path().join(name));
    std::fs::write(&mesh, RECTANGLE).unwrap();
    std::fs::write(&table, "1\n2\n").unwrap();
    window.type_path(&mesh);
    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(table.clone())));
    window.settle();
    window.run("face_area");
    window.click("face.heat");
    let (place, heat) =
        (window.place_of(DVec3::ONE), |window: &Window| values::<i32>(window.mesh(), "heat"));
    std::fs::write(&table, "5\n6\n").unwrap();
    window.until(|window| heat(window) == [5, 6]);

    std::fs::write(&mesh, "v 0 0").unwrap();
    window.until(|window| window.shows_text("last good state"));
    // Up to here it is a whole mesh, but the file is still open.
    let (wider, mut file) =
        (RECTANGLE.replace("v 3", "v 6"), std::fs::File::create(&mesh).unwrap());
    file.write_all(&wider.as_bytes()[..wider.len() - 8]).unwrap();
    (0..6).for_each(|_| {
        std::thread::sleep(Duration::from_millis(100));
        window.settle();
    });
    assert!(window.mesh().count(Domain::Face) == 2 || !cfg!(target_os = "linux"));
    file.write_all(b"f 1 3 4\n").unwrap();
    drop(file);
    window.until(|window| values::<f32>(window.mesh(), "area") == [12.0; 2]);
    assert_eq!(
        (window.place_of(DVec3::ONE), window.shown(), window.steps()),
        (place, Some("face.heat".into()), 3)
    );
}

/// Ends a thread's loop even if the test fails.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn a_file_that_never_rests_is_followed(mut window: Window) {
    let path = window.folder.path().join("a.obj");
    std::fs::write(&path, RECTANGLE).unwrap();
    window.type_path(&path);
    window.run("face_area");
    let picked = window.pick(dvec3(0.5, 3.0, 0.0));
    let stops = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _stop = Stop(&stops);
        scope.spawn(|| {
            for width in (4..).take_while(|_| !stops.load(Ordering::Relaxed)) {
                std::fs::write(&path, RECTANGLE.replace("v 3", &format!("v {width}"))).unwrap();
                std::thread::sleep(Duration::from_millis(80));
            }
        });
        for _ in 0..5 {
            let width = points(window.mesh())[1].x;
            window.until_busy(|window| points(window.mesh())[1].x > width);
            let area = 2.0 * points(window.mesh())[1].x as f32;
            assert_eq!(values::<f32>(window.mesh(), "area"), [area; 2]);
        }
    });
    window.settle();
    assert_eq!((window.picked(), picked), ((Domain::Face, 1), (Domain::Face, 1)));
    assert!(window.workspace().log.entries().is_empty());
}
