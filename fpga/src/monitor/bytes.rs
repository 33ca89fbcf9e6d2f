//! Bits packed into bytes, lowest first, as the monitor carries them.

pub(super) fn pack(bits: impl IntoIterator<Item = bool>) -> Vec<u8> {
    let bits: Vec<bool> = bits.into_iter().collect();
    let byte = |bits: &[bool]| ringsmith_sim::bits::number(0..bits.len(), |at| bits[at]) as u8;
    bits.chunks(8).map(byte).collect()
}

pub(super) fn bit(bytes: &[u8], index: usize) -> bool {
    bytes[index / 8] >> (index % 8) & 1 == 1
}

/// The number in `width` bits from `low` upward.
pub(super) fn number(bytes: &[u8], low: usize, width: usize) -> u32 {
    ringsmith_sim::bits::number(low..low + width, |index| bit(bytes, index))
}
