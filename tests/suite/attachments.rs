//! Values from CSV files.

use meshlens::io::read_attributes;
use meshlens::mesh::Mesh;

use crate::command_line::{failed, folder, folder_of_cases, object, printed};
use crate::support::{assert_mentions, square};

pub fn attached(
    mesh: &Mesh,
    file: &str,
    bytes: impl AsRef<[u8]>,
    name: Option<&str>,
) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), bytes).unwrap();
    let all = read_attributes(&folder.path().join(file), mesh, None, name)
        .map_err(|error| error.to_string())?;
    let describe = |found: &meshlens::mesh::Attribute| {
        let numbers: Vec<_> =
            (0..found.count() as u32).flat_map(|index| found.value_at(index).unwrap()).collect();
        format!("{} {} {numbers:?}", found.id(), found.value_type())
    };
    Ok(all.attributes.iter().map(describe).chain(all.warnings).collect::<Vec<_>>().join("; "))
}

#[test]
fn tables_are_read_as_spreadsheets_save_them() {
    for text in [
        "1.5\n-2",
        "\u{feff}heat\r\n1.5\r\n-2\r\n\r\n",
        "heat\r1,5\r-2\r",
        "1,5\n-2\n",
        "\"1,5\"\n\"-2\"\n",
        "face;heat\n1;-2\n0;1,5\n;\n",
        ",heat\n0,1.5\n1,-2\n",
        "index\theat\n0\t1,5\n1\t−2\n",
        "sep=|\nface|heat\n0|1.5\n1|-2",
        "# made today by me\n# heat\n1.5e+00\n-2.0e+00\n",
        "heat,\n1.5,\n-2,\n",
        "id,warmth\n1,1.5\n2,-2\n",
        "warmth,ID\n1.5,0\n-2,1\n",
        "cold,HEAT\n0,1.5\n0,-2\n",
        "remark,heat\nfine,1.5\n\"so, so\",-2\n",
        "heat\n1.5\n  \n\n-2\n",
        "a,b,c,d,heat\n0,0,0,0,1.5\n0,0,0,0,-2\n",
    ] {
        assert_eq!(
            attached(&square(), "a.csv", text, Some("heat")).unwrap(),
            "face.heat f32 [1.5, -2.0]",
            "{text:?}"
        );
    }
    for text in ["#DIV/0!\n2\n", "a\n\"\"\n2\n"] {
        assert_eq!(attached(&square(), "a.csv", text, None).unwrap(), "face.a f32 [NaN, 2.0]");
    }
    let named = attached(&square(), "a.csv", "n,p.x,p.y\n3,1,#N/A\n4,,2\n", None).unwrap();
    assert_eq!(named, "face.n i32 [3.0, 4.0]; face.p f32x2 [1.0, NaN, NaN, 2.0]");
    assert_eq!(
        attached(&square(), "b.csv", "0.1234567890123 1\n2  3\n", None).unwrap(),
        "face.b f64x2 [0.1234567890123, 1.0, 2.0, 3.0]"
    );
}

#[test]
fn columns_of_words_are_named_unless_another_was_asked_for() {
    let text = "gap,heat\n1 mm,1.5\n2 mm,-2\n";
    let left_out = "; the column `gap` has no numbers, and was left out";
    for (name, expected) in [
        (None, format!("face.heat f32 [1.5, -2.0]{left_out}")),
        (Some("mine"), format!("face.mine f32 [1.5, -2.0]{left_out}")),
        (Some("heat"), "face.heat f32 [1.5, -2.0]".into()),
    ] {
        assert_eq!(attached(&square(), "a.csv", text, name).unwrap(), expected);
    }
}

#[test]
fn row_numbers_that_are_not_first_are_pointed_out() {
    let read = |text| attached(&square(), "a.csv", text, Some("heat")).unwrap();
    assert_eq!(read("heat,face\n1.5,0\n-2,1\n"), "face.heat f32 [1.5, -2.0]");
    assert_mentions(&read("heat,face\n-2,1\n1.5,0\n"), &["[-2.0, 1.5]", "if `face` numbers them"]);
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    for (text, cause) in [
        ("1,5\n2,5\n", "decimal comma"),
        ("heat\n\"1,500\"\n20\n", "thousands"),
        ("heat\r\n1\r\nwarm\r\n", "line 3: `warm`"),
        ("a,b\n1,2\n3\n", "line 3: it has 1 cells"),
        ("1\n2\n3\n", "3 rows, but the mesh has 4 vertices, 5 edges"),
        ("face,heat\n1,1\n2,2\n", "from 0 to 1"),
        ("heat\n", "no rows"),
        ("about 1.5\n2\n", "`about 1.5` was taken for headings"),
        ("Report\n\nheat\n1\n2\n", "line 3: `heat`"),
    ] {
        assert_mentions(&attached(&square(), "a.csv", text, None).unwrap_err(), &["a.csv", cause]);
    }
    let triangle = Mesh::new(vec![[0.; 3]; 3], vec![[0, 1, 2]]).unwrap();
    assert_mentions(
        &attached(&triangle, "a.csv", "1\n2\n3\n", None).unwrap_err(),
        &["both vertices and edges"],
    );
}

#[test]
fn an_exported_table_can_be_attached_again() {
    let folder = folder();
    printed(&folder, "run a.obj --op edge_length -o a.edge.csv");
    let found =
        object(&folder, "run a.obj --attribute span=a.edge.csv --op 'scan attribute=span' --json");
    assert_eq!(found["attributes"]["edge.span_scan"]["max"], 12.0);
}

#[test]
fn row_numbers_never_become_part_of_a_value() {
    let folder = folder_of_cases();
    let found = object(&folder, "run rod64.obj --attribute temp=temp.csv --json");
    let temperature = &found["attributes"]["vertex.temp"];
    assert_eq!([&temperature["min"], &temperature["max"]], [20.5, 20.5 + 129.0]);
    let found = object(&folder, "run rod64.obj --attribute a=series.csv --json");
    assert_eq!(found["attributes"]["vertex.a"]["max"], 129.0 / 2.0);

    let series = std::fs::read_to_string(folder.path().join("series.csv")).unwrap();
    std::fs::write(folder.path().join("bare.csv"), series.split_once('\n').unwrap().1).unwrap();
    let bare = object(&folder, "run rod64.obj --attribute a=bare.csv --json");
    assert_eq!(bare["attributes"], found["attributes"]);

    std::fs::write(folder.path().join("b.csv"), "heat,load\n1,2\n").unwrap();
    assert_mentions(&failed(&folder, "run a.obj --attribute x=b.csv"), &["`heat`, `load`"]);
}
