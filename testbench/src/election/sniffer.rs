//! Reads messages off the wires of a link, as a logic analyser would.

use ringsmith_hdl::election::NOTIFICATION_HEADER;
use ringsmith_protocol::MessageLayout;
use ringsmith_sim::election::Packet;

use super::pins::{Levels, Wire};

/// A breach of the link protocol: what the wires should have shown, and what they did.
pub(super) struct Breach {
    pub expected: String,
    pub actual: String,
}

/// Follows one direction of one link.
#[derive(Clone, Debug, Default)]
pub(super) struct Sniffer {
    /// The bits of this word so far, and how many there are.
    bits: u32,
    count: usize,
    words: Vec<u32>,
}

impl Sniffer {
    /// Takes the levels just after the strobe has moved. It returns whether a word ends with them,
    /// or should, and they must then go to [`Self::end_word`].
    #[inline]
    pub fn edge(&mut self, levels: Levels, word_bits: usize) -> bool {
        // No branch asks which way the strobe moved, since it would be mispredicted half the time.
        let (rose, data) = (levels.get(Wire::Strobe), levels.get(Wire::Data));
        self.bits = self.bits << u32::from(rose) | u32::from(rose & data);
        self.count += usize::from(rose);
        !rose & (data | (self.count == word_bits + 1))
    }

    /// Returns any packet that this word ends.
    pub fn end_word(
        &mut self,
        levels: Levels,
        word_bits: usize,
        layout: &MessageLayout,
    ) -> Result<Option<Packet>, Breach> {
        let is_marked = levels.get(Wire::Data);
        if !is_marked || self.count != word_bits + 1 {
            let mark = if is_marked { "the end mark" } else { "no end mark" };
            return Err(Breach {
                expected: format!("the end mark after {} bits", word_bits + 1),
                actual: format!("{mark} after {}", self.count),
            });
        }
        let bits = std::mem::take(&mut self.bits);
        self.count = 0;
        if bits.count_ones() % 2 == 1 {
            let actual = format!("odd parity on the word {}", bits >> 1);
            return Err(Breach { expected: "even parity".to_owned(), actual });
        }
        self.words.push(bits >> 1);
        self.packet(layout)
    }

    fn packet(&mut self, layout: &MessageLayout) -> Result<Option<Packet>, Breach> {
        let (header, fields) = (self.words[0], layout.words() - layout.first_field());
        let packet = match self.words[..] {
            [_] if header == u32::from(NOTIFICATION_HEADER) => return Ok(None),
            [_, leader] if header == u32::from(NOTIFICATION_HEADER) => Packet::Notification(leader),
            _ if header as usize >= layout.kinds.len() => {
                let actual = format!("the header {header}");
                return Err(Breach { expected: "a kind of message".to_owned(), actual });
            }
            _ if self.words.len() <= fields => return Ok(None),
            _ => {
                let words = &self.words[1 - layout.first_field()..];
                Packet::Message(std::array::from_fn(|at| words.get(at).copied().unwrap_or(0)))
            }
        };
        self.words.clear();
        Ok(Some(packet))
    }
}
