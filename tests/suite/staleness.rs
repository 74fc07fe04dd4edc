//! Values that were computed from a surface that has changed since.

use meshlens::glam::Vec3;
use meshlens::mesh::Mesh;

use crate::command_line::{failed, folder_of_cases, mesh_in, object, printed, succeeded};
use crate::support::*;

const SCALED: &str = "run hollow.obj --op face_area --op 'transform scale=10,10,10'";

#[test]
fn an_operator_reads_todays_values_and_says_so() {
    let folder = folder_of_cases();
    // The faces had areas of 32 and 50, and now have a hundred times those.
    let line = format!("{SCALED} --op 'select attribute=area max=40' --json");
    let found = object(&folder, &line);
    assert_eq!(found["attributes"]["face.selection"]["sum"].as_f64().unwrap_or(0.0), 0.0);
    assert_mentions(&found["findings"].to_string(), &["recomputed face.area with `face_area`"]);
    let line = format!("{SCALED} --op 'select attribute=area max=4000' --op delete --json");
    assert_eq!(object(&folder, &line)["mesh"]["area"], 12.0 * 5000.0);

    for (operator, result, greatest) in [
        ("scan attribute=area", "face.area_scan", 98_400.0),
        ("expr value=2*area", "face.expr", 10_000.0),
        ("convert attribute=area domain=vertex", "vertex.area", 5000.0),
    ] {
        let found = object(&folder, &format!("{SCALED} --op '{operator}' --json"));
        assert_eq!(found["attributes"][result]["max"], greatest, "{operator}");
    }
}

#[test]
fn a_chain_is_recomputed_from_its_start() {
    let line = "run hollow.obj --op face_area --op 'expr name=twice value=2*area' \
        --op 'transform scale=10' --op 'scan attribute=twice op=max' --json";
    let found = &object(&folder_of_cases(), line)["attributes"];
    assert_eq!([&found["face.area"]["max"], &found["face.twice_scan"]["max"]], [5000.0, 10_000.0]);
}

#[test]
fn what_cannot_be_recomputed_is_refused_until_it_is_frozen() {
    let folder = folder_of_cases();
    let by_hand = "run hollow.obj --op face_area --op 'set_value attribute=area value=1' \
        --op 'transform scale=10'";
    let message = failed(&folder, &format!("{by_hand} --op 'scan attribute=area'"));
    assert_mentions(&message, &["face.area is stale", "freeze attribute=face.area"]);
    let line = format!("{by_hand} --op 'freeze attribute=area' --op 'scan attribute=area' --json");
    assert_eq!(object(&folder, &line)["attributes"]["face.area_scan"]["max"], 984.0 - 49.0);
}

#[test]
fn recomputing_runs_no_untrusted_code() {
    let folder = folder_of_cases();
    printed(
        &folder,
        "run hollow.obj --op 'expr name=x value=position.x' --op 'transform scale=2' -o a.meshlens",
    );
    let line = "run a.meshlens --op 'scan attribute=x op=max' --json";
    assert_mentions(&failed(&folder, line), &["vertex.x is stale", "not trusted"]);
    let trusted = object(&folder, &format!("{line} --replay --trust"));
    assert_eq!(trusted["attributes"]["vertex.x_scan"]["max"], 10.0);
}

/// The least cosine between a face and the normals at its corners.
fn least_agreement(mesh: &Mesh) -> f64 {
    let found = mesh.attribute("normal").unwrap();
    let (normals, corners) = (found.values::<Vec3>().unwrap(), mesh.topology().faces().concat());
    let faces = triangles(mesh);
    let cosine = |corner: usize| {
        let [a, b, c] = faces[corner / 3];
        let element = [corners[corner] as usize, 0, corner / 3, corner][found.domain() as usize];
        normals[element].as_dvec3().dot((b - a).cross(c - a).normalize())
    };
    (0..corners.len()).map(cosine).fold(1.0, f64::min)
}

#[test]
fn exported_normals_fit_the_exported_surface() {
    let folder = folder_of_cases();
    printed(&folder, "run inside_out.stl --op orient -o o.stl");
    let cube = mesh_in(&folder, "o.stl");
    assert!(volume(&cube) > 0.0 && least_agreement(&cube) > 0.9999);

    printed(&folder, "run sheet.obj --op vertex_normal -o flat.ply");
    // Normals that were computed, and normals that a file brought.
    for start in ["sheet.obj --op vertex_normal", "flat.ply"] {
        for edit in [
            "orient reverse=true",
            "expr name=position value=float3{position.x,position.y,3*position.x}",
        ] {
            for name in ["o.obj", "o.ply", "o.glb", "o.npz", "o.stl"] {
                printed(&folder, &format!("run {start} --op '{edit}' -o {name}"));
                assert!(
                    least_agreement(&mesh_in(&folder, name)) > 0.9999,
                    "{start}, {edit}, {name}"
                );
            }
        }
    }
}

#[test]
fn the_selection_goes_into_scenes_but_into_meshes_only_if_asked_for() {
    let folder = folder_of_cases();
    let select = "run hollow.obj --op 'select_elements indices=0,7'";
    let [_, warnings] = succeeded(&folder, &format!("{select} -o s.ply -o s.npz -o s.meshlens"));
    assert_mentions(&warnings, &["--with-selection"]);
    printed(&folder, &format!("{select} --with-selection -o kept.ply"));
    let scaled = |name: &str| {
        printed(&folder, &format!("run {name} --op 'transform scale=1000,1000,1000' -o t.obj"));
        points(&mesh_in(&folder, "t.obj")).iter().filter(|point| point.length() > 100.0).count()
    };
    assert_eq!(["s.ply", "s.npz", "s.meshlens", "kept.ply"].map(scaled), [16, 16, 2, 2]);
}
