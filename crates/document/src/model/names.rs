use std::collections::{HashMap, HashSet};

use candela_scene::Scene;

/// The second "wheel" becomes "wheel (2)".
pub(super) fn unique<'a>(names: impl Iterator<Item = &'a str>, unnamed: &'a str) -> Vec<String> {
    let (mut taken, mut counts) = (HashSet::new(), HashMap::<&str, u32>::new());
    let unique = |name: &'a str| {
        let name = if name.is_empty() { unnamed } else { name };
        let count = counts.entry(name).or_default();
        loop {
            *count += 1;
            let candidate = if *count == 1 { name.to_owned() } else { format!("{name} ({count})") };
            if taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    };
    names.map(unique).collect()
}

/// The same for one more name.
pub(super) fn free(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut name, mut count) = (wanted.to_owned(), 1);
    while is_taken(&name) {
        count += 1;
        name = format!("{wanted} ({count})");
    }
    name
}

/// The one of that name, or else the only one whose name differs from it just in letter case.
pub(crate) fn find_named<'a, T>(
    among: &'a [T],
    name_of: impl Fn(&T) -> &String,
    wanted: &str,
) -> Option<&'a T> {
    among.iter().find(|it| name_of(it) == wanted).or_else(|| {
        let wanted = wanted.to_lowercase();
        let mut alike = among.iter().filter(|it| name_of(it).to_lowercase() == wanted);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// Gives each the name that edits and flags know it by.
pub fn name_cameras_and_lights(scene: &mut Scene) {
    for (names, count, kind) in [
        (&mut scene.camera_names, scene.cameras.len(), "camera"),
        (&mut scene.light_names, scene.lights.len(), "light"),
    ] {
        names.resize(count, String::new());
        *names = unique(names.iter().map(String::as_str), kind);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn repeated_and_missing_names_get_numbers() {
        let names = super::unique(["a", "a (2)", "", "a", ""].into_iter(), "object");
        assert_eq!(names, ["a", "a (2)", "object", "a (3)", "object (2)"]);
    }
}
