//! The table from which kernels read Sobol points, a byte of the index at a time.

use candela_shaders::abi::SobolEntry;

const BITS: usize = 16;

/// Dimensions 2 to 8 of Joe and Kuo 2008: each polynomial's inner coefficients, and its first direction numbers.
const POLYNOMIALS: [(u32, &[u32]); 7] = [
    (0, &[1]),
    (1, &[1, 3]),
    (1, &[1, 3, 1]),
    (2, &[1, 1, 1]),
    (1, &[1, 1, 3, 3]),
    (4, &[1, 3, 5, 13]),
    (2, &[1, 1, 5, 5, 17]),
];

/// For each bit of the index, what it flips in one dimension's value, most significant bit lowest.
fn reversed_directions(dimension: usize) -> [u32; BITS] {
    let mut numbers = [1; BITS];
    if let Some(&(coefficients, first)) = dimension.checked_sub(1).map(|index| &POLYNOMIALS[index]) {
        let degree = first.len();
        numbers[..degree].copy_from_slice(first);
        for i in degree..BITS {
            let inner = (1..degree).filter(|k| coefficients >> (degree - 1 - k) & 1 == 1);
            numbers[i] = inner.chain([degree]).fold(numbers[i - degree], |sum, k| sum ^ numbers[i - k] << k);
        }
    }
    std::array::from_fn(|i| (numbers[i] << (31 - i)).reverse_bits())
}

pub fn table() -> Vec<SobolEntry> {
    let directions: [_; 8] = std::array::from_fn(reversed_directions);
    let value = |dimension: usize, index: usize| {
        (0..BITS).filter(|bit| index >> bit & 1 == 1).fold(0, |value, bit| value ^ directions[dimension][bit])
    };
    let entry = |index| SobolEntry {
        pairs: std::array::from_fn(|i| value(2 * i, index) | value(2 * i + 1, index) << 16),
    };
    (0..256).chain((0..256).map(|byte| byte << 8)).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn points_are_stratified() {
        let table = super::table();
        let points = || (0..1024).map(|index| (table[index & 255].pairs, table[256 + (index >> 8)].pairs));
        let strata = |dimension: usize, bits: u32| {
            points().map(move |(low, high)| {
                (low[dimension / 2] ^ high[dimension / 2]) >> (16 * (dimension % 2)) & ((1 << bits) - 1)
            })
        };
        for dimension in 0..8 {
            assert_eq!(strata(dimension, 10).collect::<HashSet<_>>().len(), 1024, "dimension {dimension}");
        }
        for bits in 0..=10 {
            assert_eq!(strata(0, bits).zip(strata(1, 10 - bits)).collect::<HashSet<_>>().len(), 1024);
        }
    }
}
