//! Failure reports, and replaying them.

use std::fs::{self, File};
use std::io::{Cursor, Read, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::{Finished, SCENE, Studio, Test, tests};

/// Written by version 0.1.0, with its scene, for `--inject=bad-index@2`. Every later version must read it.
const FIXTURE: &[u8] = include_bytes!("fixtures/report-v1.zip");
/// The same, with a material that has a texture's table and a label.
const FIXTURE_V2: &[u8] = include_bytes!("fixtures/report-v2.zip");

pub const TESTS: &[Test] = tests![a_replay_meets_the_same_fault, every_format_still_replays];

pub const CPU_TESTS: &[Test] = tests![
    the_scene_goes_in_only_when_asked,
    the_report_and_the_image_do_not_depend_on_each_other,
    a_replayed_hang_is_ended,
    damaged_and_newer_reports_get_clear_errors,
    no_path_in_a_report_leads_outside,
];

fn a_replay_meets_the_same_fault(studio: &Studio) {
    let original = studio.render("--inject=misaligned-address@4 --report=r.zip").exits(0).faults();
    let replay = |flags: &str| studio.run(&format!("replay r.zip --json --device={} {flags}", studio.device));
    let replayed = replay("").exits(3).faults();
    for key in ["kind", "code", "kernel", "launch"] {
        assert_eq!(replayed[0][key], original[0][key], "{key}");
    }
    assert!(replay("--no-inject --in-process").exits(0).faults().is_empty());
    assert_eq!(replay("--device=cpu").exits(3).faults()[0]["name"], "SIGBUS");
}

fn every_format_still_replays(studio: &Studio) {
    for report in [FIXTURE, FIXTURE_V2] {
        studio.write("r.zip", report);
        let faults = studio
            .run(&format!("replay r.zip --validate --json --device={}", studio.device))
            .exits(3)
            .faults();
        assert_eq!((&faults[0]["kind"], &faults[0]["exception"]["sample"]), (&"bad-index".into(), &2.into()));
    }
}

fn the_scene_goes_in_only_when_asked(studio: &Studio) {
    studio.render("--report=none.zip").exits(0);
    assert!(!studio.path("none.zip").exists(), "with no fault there is no report");
    let entries = |name: &str, flags: &str| {
        studio.render(&format!("--inject=illegal-address --report={name} {flags}")).exits(0);
        let archive = ZipArchive::new(File::open(studio.path(name)).unwrap()).unwrap();
        archive.file_names().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(entries("bare.zip", ""), "report.json fault.txt log.txt");
    assert_eq!(
        entries("whole.zip", "--report-scene"),
        "report.json fault.txt log.txt scene/scene.mtl scene/scene.obj"
    );

    fs::rename(studio.path(SCENE), studio.path("moved.obj")).unwrap();
    studio.run("replay whole.zip --no-inject").exits(0);
    studio.run("replay bare.zip --no-inject").exits(1).says("--scene");
    studio.run("replay bare.zip --no-inject --scene=moved.obj").exits(0);
    studio.write("p.candela", "version = 1\n[model]\npath = 'moved.obj'");
    studio.run("replay bare.zip --no-inject --scene=p.candela").exits(0);
}

fn the_report_and_the_image_do_not_depend_on_each_other(studio: &Studio) {
    // A name this long fails only when the file is put in its place.
    let long = "n".repeat(300);
    let json = studio.render(&format!("--inject=illegal-address --report={long}.zip")).exits(1).json();
    assert!(json["saved"] == true && json["warnings"].to_string().contains("cannot write"), "{json}");
    studio.render(&format!("--inject=illegal-address --report=r.zip -o {long}.png")).exits(1);
    assert!(studio.path("r.zip").exists());
}

fn a_replayed_hang_is_ended(studio: &Studio) {
    write_report(studio, |manifest| manifest["fault"]["injected"] = json!("hang"), &[]);
    assert_eq!(
        studio.run("replay r.zip --device=cpu --json --hang-timeout=0.2").exits(3).faults()[0]["kind"],
        "hang"
    );
}

/// Writes `r.zip`: the fixture, with its manifest edited and with more entries.
fn write_report(studio: &Studio, edit: impl Fn(&mut Value), more_entries: &[&str]) {
    let mut fixture = ZipArchive::new(Cursor::new(FIXTURE)).unwrap();
    let mut zip = ZipWriter::new(File::create(studio.path("r.zip")).unwrap());
    for index in 0..fixture.len() {
        let (mut entry, mut bytes) = (fixture.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        if entry.name() == "report.json" {
            let mut manifest = serde_json::from_slice(&bytes).unwrap();
            edit(&mut manifest);
            bytes = manifest.to_string().into_bytes();
        }
        zip.start_file(entry.name(), SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    for name in more_entries {
        match name.split_once(" -> ") {
            Some((link, target)) => zip.add_symlink(link, target, SimpleFileOptions::default()).unwrap(),
            None => zip.start_file(name, SimpleFileOptions::default()).unwrap(),
        }
    }
    zip.finish().unwrap();
}

fn damaged_and_newer_reports_get_clear_errors(studio: &Studio) {
    let refused = |cause: &str| drop(studio.run("replay r.zip").exits(1).says("r.zip").says(cause));
    refused("No such file");
    let mut flipped = FIXTURE.to_vec();
    flipped[100] ^= 0xff;
    for bytes in [b"".as_slice(), b"no zip", &FIXTURE[..FIXTURE.len() / 2], &flipped] {
        studio.write("r.zip", bytes);
        refused("damaged");
    }
    let edits = [
        ("/version", json!(3), "newer version"),
        ("/fault/kind", json!(7), "damaged"),
        ("/fault/launch/rows/end", json!(1_000_000), "inside the image"),
        ("/work/settings/size/0", json!(4_000_000_000_u32), "32768"),
        ("/work/settings/bounces", json!(100_000), "limit"),
        ("/fault/message", json!("x".repeat(17_000_000)), "past the limit"),
    ];
    for (pointer, value, cause) in edits {
        write_report(studio, |manifest| *manifest.pointer_mut(pointer).unwrap() = value.clone(), &[]);
        refused(cause);
    }
}

fn no_path_in_a_report_leads_outside(studio: &Studio) {
    fs::create_dir(studio.path("temporary")).unwrap();
    let refused = || {
        let output = studio.command("replay r.zip").env("TMPDIR", studio.path("temporary")).output().unwrap();
        Finished::from(output).exits(1).says("outside the report");
        assert!(
            !studio.path("escaped").exists() && fs::read_dir(studio.path("temporary")).unwrap().count() == 0
        );
    };
    let absolute = studio.path("escaped").display().to_string();
    for entry in ["../escaped", "scene/../../../escaped", &absolute, "scene/link -> ../.."] {
        write_report(studio, |_| {}, &[entry]);
        refused();
    }
    write_report(studio, |manifest| manifest["work"]["scene"]["path"] = json!("../../scene.obj"), &[]);
    refused();
}
