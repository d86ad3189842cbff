//! What a name that was not found may have meant.

const MOST: usize = 3;

/// Those that are spelled nearly the same, and then those that have it in them.
pub fn names<'a>(asked: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let asked = asked.trim().to_lowercase();
    let ranked = |name: &'a str| {
        let lower = name.to_lowercase();
        let distance = edit_distance(&asked, &lower);
        let is_near = distance <= 1 + lower.len() / 4 || lower.contains(&asked) || asked.contains(&lower);
        (is_near && !asked.is_empty()).then_some((distance, name))
    };
    let near = std::collections::BTreeSet::from_iter(names.filter_map(ranked));
    near.into_iter().take(MOST).map(|(_, name)| name).collect()
}

/// Levenshtein's.
fn edit_distance(a: &str, b: &str) -> usize {
    let mut row = Vec::from_iter(0..=b.chars().count());
    for (done, letter) in a.chars().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (column, other) in b.chars().enumerate() {
            let least = (diagonal + usize::from(letter != other)).min(row[column].min(row[column + 1]) + 1);
            diagonal = std::mem::replace(&mut row[column + 1], least);
        }
    }
    row[row.len() - 1]
}
