//! How a protocol's messages lie in words.

/// The most words in one message, its kind included.
pub const MAX_MESSAGE_WORDS: usize = 4;

/// The words of a message.
///
/// All messages of a protocol are equally long. If there are several kinds, the first word is the
/// kind's index. The kind's fields follow in order, then zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MessageLayout {
    /// The kinds of message, at least one.
    pub kinds: Vec<MessageKind>,
}

/// One kind of message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MessageKind {
    /// Its name in the source.
    pub name: String,
    /// The names of its fields. Fields without a name are called `0`, `1` and so on.
    pub fields: Vec<String>,
    /// For each field, the names of its values, or none if it is a number.
    pub cases: Vec<Vec<String>>,
}

impl MessageLayout {
    /// The index of the word that holds the first field.
    pub fn first_field(&self) -> usize {
        usize::from(self.kinds.len() > 1)
    }

    /// The length of every message, from 1 to [`MAX_MESSAGE_WORDS`].
    pub fn words(&self) -> usize {
        let fields = self.kinds.iter().map(|kind| kind.fields.len()).max();
        self.first_field() + fields.unwrap_or(0)
    }

    /// The index of a message's kind.
    #[inline]
    pub fn kind_of(&self, words: &[u32]) -> usize {
        if self.kinds.len() > 1 { words[0] as usize } else { 0 }
    }

    /// The payload of a message of this kind, without framing or padding.
    pub fn bits(&self, kind: usize, word_bits: u32) -> u64 {
        let bits_for = |cases: usize| cases.next_power_of_two().ilog2();
        let field =
            |cases: &Vec<_>| if cases.is_empty() { word_bits } else { bits_for(cases.len()) };
        (bits_for(self.kinds.len()) + self.kinds[kind].cases.iter().map(field).sum::<u32>()).into()
    }

    /// A message as people read it, such as `7`, `Feedback` or `Probe(id=3, hops=1)`.
    pub fn describe(&self, words: &[u32]) -> String {
        let Some(kind) = self.kinds.get(self.kind_of(words)) else {
            return format!("{words:?}");
        };
        let fields: Vec<String> =
            itertools::izip!(&kind.fields, &kind.cases, &words[self.first_field()..])
                .map(|(name, cases, &word)| {
                    let value =
                        cases.get(word as usize).cloned().unwrap_or_else(|| word.to_string());
                    if name.starts_with(|c: char| c.is_ascii_digit()) {
                        value
                    } else {
                        format!("{name}={value}")
                    }
                })
                .collect();
        match (self.kinds.len(), fields.join(", ")) {
            (1, fields) => fields,
            (_, fields) if fields.is_empty() => kind.name.clone(),
            (_, fields) => format!("{}({fields})", kind.name),
        }
    }
}
