/// The numbers 0 to n - 1, sorted by a small key.
pub(super) struct Buckets {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Buckets {
    pub fn new(key_count: usize, keys: impl Iterator<Item = u32> + Clone) -> Self {
        // Shifted by one, the starts serve as cursors, and end in their right places.
        let mut starts = vec![0; key_count + 2];
        keys.clone().for_each(|key| starts[key as usize + 2] += 1);
        (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = vec![0; starts[key_count + 1] as usize];
        keys.enumerate().for_each(|(item, key)| {
            let cursor = &mut starts[key as usize + 1];
            items[*cursor as usize] = item as u32;
            *cursor += 1;
        });
        Self { starts, items }
    }

    pub fn get(&self, key: usize) -> &[u32] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
