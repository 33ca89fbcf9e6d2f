//! Moving many signals between a model's memory and an array of words.

use std::slice;

use crate::Signal;

/// Where one vector lies in a model's memory. Verilator keeps its unused high bits zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storage {
    pub address: usize,
    /// 1, 2, 8 or a multiple of 4.
    pub bytes: usize,
    pub width: usize,
}

/// A fixed choice of one model's signals, laid out as a frame of 64-bit words.
///
/// It is made by [`crate::Model::bus`] from groups of signals. Each group starts a new word and is
/// packed from the least significant bit up, and the bits that it leaves over read as zero.
#[derive(Clone, Debug)]
pub struct Bus {
    pub(crate) model: u64,
    words: Vec<Word>,
    /// The same words, if each is a whole integer and all are of one size. Those move with no
    /// branch between them, which matters when a whole clock takes a few nanoseconds.
    pub(crate) alike: Box<[Piece]>,
}

/// The source of one word of a frame. All but the last case are there for speed.
#[derive(Clone, Debug)]
enum Word {
    /// One integer, all of whose bits are wanted where they are.
    Whole(Piece),
    /// One-bit variables that lie side by side, as those of an array do.
    Array {
        address: usize,
        flags: usize,
    },
    /// The addresses of one-bit variables, as a chain of cells has.
    Flags(Box<[usize]>),
    Pieces(Box<[Piece]>),
}

/// Some bits of one integer in the model. `cpp/bridge.h` mirrors it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Piece {
    address: usize,
    mask: u64,
    bytes: u8,
    /// The position of the lowest bit in the integer, and in the frame's word.
    from: u8,
    to: u8,
    is_whole: bool,
}

impl Bus {
    pub(crate) fn new(
        model: u64,
        groups: impl IntoIterator<Item: IntoIterator<Item = Signal>>,
        storage: impl Fn(Signal) -> Storage,
    ) -> Self {
        let mut words = Vec::new();
        for group in groups {
            let (mut pieces, mut filled) = (Vec::new(), 0);
            for mut signal in join_neighbours(group) {
                while signal.width > 0 {
                    let piece = Piece::first_of(signal, storage(signal), filled);
                    let taken = piece.mask.count_ones() as usize;
                    signal = signal.slice(taken, signal.width - taken);
                    pieces.push(piece);
                    filled = (filled + taken) % 64;
                    if filled == 0 {
                        words.push(Word::new(std::mem::take(&mut pieces)));
                    }
                }
            }
            if filled > 0 {
                words.push(Word::new(pieces));
            }
        }
        let whole = |word: &Word| if let Word::Whole(piece) = word { Some(*piece) } else { None };
        let alike: Option<Box<[Piece]>> = words.iter().map(whole).collect();
        let alike =
            alike.filter(|pieces| pieces.iter().all(|piece| piece.bytes == pieces[0].bytes));
        Self { model, words, alike: alike.unwrap_or_default() }
    }

    /// The number of words in a frame.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    /// The size of its integers, if they are all whole and of one size.
    pub(crate) fn integer_bytes(&self) -> Option<u8> {
        self.alike.first().map(|piece| piece.bytes)
    }

    /// # Safety
    /// The bus's model must be alive, and no other thread may be changing it.
    #[inline(always)]
    pub(crate) unsafe fn read(&self, frame: &mut [u64]) {
        if !self.alike.is_empty() {
            // SAFETY: every address is within one of that model's variables.
            return self.each_alike(frame, |piece, value| *value = unsafe { piece.load() });
        }
        for (word, value) in self.words.iter().zip(frame) {
            // SAFETY: every address is within one of that model's variables.
            *value = unsafe {
                match word {
                    Word::Whole(piece) => piece.load(),
                    Word::Array { address, flags } => {
                        pack(slice::from_raw_parts(*address as *const u8, *flags))
                    }
                    Word::Flags(flags) => gather_flags(flags),
                    Word::Pieces(pieces) => pieces.iter().fold(0, |value, piece| {
                        value | (piece.load() >> piece.from & piece.mask) << piece.to
                    }),
                }
            };
        }
    }

    /// # Safety
    /// The bus's model must be alive, and no other thread may be using it.
    #[inline(always)]
    pub(crate) unsafe fn write(&self, frame: impl IntoIterator<Item = u64>) {
        if !self.alike.is_empty() {
            // SAFETY: every address is within one of that model's variables.
            return self
                .each_alike(frame, |piece, value| unsafe { piece.store(value & piece.mask) });
        }
        for (word, value) in self.words.iter().zip(frame) {
            // SAFETY: every address is within one of that model's variables.
            unsafe {
                match word {
                    Word::Whole(piece) => piece.store(value & piece.mask),
                    Word::Array { address, flags } => {
                        unpack(value, slice::from_raw_parts_mut(*address as *mut u8, *flags));
                    }
                    Word::Flags(flags) => {
                        for (bit, &address) in flags.iter().enumerate() {
                            *(address as *mut u8) = (value >> bit & 1) as u8;
                        }
                    }
                    Word::Pieces(pieces) => {
                        for piece in pieces {
                            let kept = piece.load() & !(piece.mask << piece.from);
                            piece.store(kept | (value >> piece.to & piece.mask) << piece.from);
                        }
                    }
                }
            }
        }
    }

    /// Has the compiler make a copy of the loop for each size of integer.
    #[inline(always)]
    fn each_alike<T>(&self, frame: impl IntoIterator<Item = T>, transfer: impl Fn(Piece, T)) {
        let words = self.alike.iter().zip(frame);
        let sized = |bytes, (piece, value): (&Piece, T)| transfer(Piece { bytes, ..*piece }, value);
        match self.alike[0].bytes {
            1 => words.for_each(|word| sized(1, word)),
            8 => words.for_each(|word| sized(8, word)),
            2 => words.for_each(|word| sized(2, word)),
            _ => words.for_each(|word| sized(4, word)),
        }
    }
}

/// Up to 64 bytes of 0 or 1 as bits. One multiplication moves eight of them into its top byte.
#[inline(always)]
fn pack(flags: &[u8]) -> u64 {
    let (octets, rest) = flags.as_chunks::<8>();
    let top = rest.iter().rfold(0, |value, &flag| value * 2 + u64::from(flag));
    octets.iter().rfold(top, |value, &octet| {
        value << 8 | u64::from_le_bytes(octet).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

/// The reverse of [`pack`].
#[inline(always)]
fn unpack(mut value: u64, flags: &mut [u8]) {
    const OCTETS: [[u8; 8]; 256] = {
        let (mut octets, mut at) = ([[0; 8]; 256], 0);
        while at < 8 * 256 {
            octets[at / 8][at % 8] = ((at / 8) >> (at % 8) & 1) as u8;
            at += 1;
        }
        octets
    };
    let (octets, rest) = flags.as_chunks_mut::<8>();
    for octet in octets {
        *octet = OCTETS[usize::from(value as u8)];
        value >>= 8;
    }
    rest.iter_mut().enumerate().for_each(|(bit, flag)| *flag = (value >> bit & 1) as u8);
}

/// Gathers eight flags at a time, which keeps the chain of dependent instructions short.
#[inline(always)]
unsafe fn gather_flags(flags: &[usize]) -> u64 {
    let gather = |above: u64, flags: &[usize]| {
        // SAFETY: the caller vouches for the addresses.
        let load = |address: usize| u64::from(unsafe { *(address as *const u8) });
        flags.iter().rfold(above, |value, &address| value * 2 + load(address))
    };
    let (octets, rest) = flags.as_chunks::<8>();
    octets.iter().rfold(gather(0, rest), |value, octet| value << 8 | gather(0, octet))
}

fn join_neighbours(signals: impl IntoIterator<Item = Signal>) -> Vec<Signal> {
    let mut joined: Vec<Signal> = Vec::new();
    for signal in signals {
        match joined.last_mut().and_then(|last| Some((last.join(signal)?, last))) {
            Some((both, last)) => *last = both,
            None => joined.push(signal),
        }
    }
    joined
}

impl Word {
    fn new(pieces: Vec<Piece>) -> Self {
        let is_flag = |piece: &Piece| piece.is_whole && (piece.bytes, piece.mask) == (1, 1);
        let are_flags = pieces.iter().all(is_flag);
        let are_adjacent = pieces.is_sorted_by(|a, b| a.address + 1 == b.address);
        match pieces[..] {
            [piece] if piece.is_whole => Self::Whole(piece),
            [Piece { address, .. }, ..] if are_flags && are_adjacent => {
                Self::Array { address, flags: pieces.len() }
            }
            _ if are_flags => Self::Flags(pieces.iter().map(|piece| piece.address).collect()),
            _ => Self::Pieces(pieces.into()),
        }
    }
}

impl Piece {
    /// As many of the signal's low bits as one integer holds, and as fit in a word from `to` up.
    fn first_of(signal: Signal, storage: Storage, to: usize) -> Self {
        assert!(
            signal.lowest + signal.width <= storage.width && storage.width <= storage.bytes * 8,
            "the signal belongs to another design"
        );
        let (start, from) = (signal.lowest / 64 * 64, signal.lowest % 64);
        let width = signal.width.min(64 - from).min(64 - to);
        Self {
            address: storage.address + start / 8,
            mask: u64::MAX >> (64 - width),
            bytes: (storage.bytes - start / 8).min(8) as u8,
            from: from as u8,
            to: to as u8,
            is_whole: width == (storage.width - start).min(64),
        }
    }

    #[inline(always)]
    unsafe fn load(&self) -> u64 {
        // SAFETY: the caller vouches for `bytes` bytes at the address.
        unsafe {
            match self.bytes {
                1 => (self.address as *const u8).read().into(),
                8 => (self.address as *const u64).read_unaligned(),
                2 => (self.address as *const u16).read().into(),
                _ => (self.address as *const u32).read().into(),
            }
        }
    }

    #[inline(always)]
    unsafe fn store(&self, value: u64) {
        // SAFETY: the caller vouches for `bytes` bytes at the address.
        unsafe {
            match self.bytes {
                1 => (self.address as *mut u8).write(value as u8),
                8 => (self.address as *mut u64).write_unaligned(value),
                2 => (self.address as *mut u16).write(value as u16),
                _ => (self.address as *mut u32).write(value as u32),
            }
        }
    }
}
