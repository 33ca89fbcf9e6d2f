//! What the textbook promises of each built-in protocol.

use super::Protocol;

/// An upper bound on a protocol's messages, for one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Bound {
    /// The bound in terms of N nodes and k initiators.
    pub formula: &'static str,
    /// Its value.
    pub messages: u64,
    /// Whether it leaves out a term of the order of N, so that a run may pass it.
    pub leading_term_only: bool,
    #[serde(skip)]
    decay: Option<(Decay, u64)>,
}

/// How fast the candidates must fall from their first number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Decay {
    By(u64),
    Fibonacci,
}

impl Bound {
    /// The bound for `n` nodes and `initiators` of them waking by themselves, where one is known.
    pub fn of(protocol: &Protocol, n: usize, initiators: usize) -> Option<Self> {
        let (n, k) = (n as u64, initiators as u64);
        let log2 = |x: u64| u64::from(x.ilog2());
        let ceil_log =
            |base: u64, x: u64| (x - 1).checked_ilog(base).map_or(0, |log| u64::from(log) + 1);
        let exact =
            |formula, messages, decay| Self { formula, messages, leading_term_only: false, decay };
        let leading = |formula, factor: f64| Self {
            leading_term_only: true,
            ..exact(formula, (factor * n as f64 * (n as f64).log2()).round() as u64, None)
        };
        let (half, third) = (Decay::By(2), Decay::By(3));
        Some(match protocol.builtin()?.name() {
            "stages" | "stages-unordered" => {
                exact("2N(floor(log2 N) + 1)", 2 * n * (log2(n) + 1), Some((half, n)))
            }
            "stages-minit" => {
                exact("2N(floor(log2 k) + 1)", 2 * n * (log2(k) + 1), Some((half, k)))
            }
            "stages-feedback" => {
                exact("3N(ceil(log3 N) + 1)", 3 * n * (ceil_log(3, n) + 1), Some((third, n)))
            }
            "stages-feedback-minit" => {
                exact("3N(ceil(log3 k) + 1)", 3 * n * (ceil_log(3, k) + 1), Some((third, k)))
            }
            "alternate" | "uni-alternate" | "min-max" => {
                let stages = fibonacci().take_while(|&number| number <= n).count() as u64 - 1;
                let formula = "N s, for the largest s with F(s+1) <= N";
                exact(formula, n * stages, Some((Decay::Fibonacci, n)))
            }
            "uni-stages" => exact("2N floor(log2 N) + N", 2 * n * log2(n) + n, Some((half, n))),
            "stages-tracking" => leading("2 N log2 N + O(N)", 2.0),
            "min-max-plus" => leading("1.271 N log2 N + O(N)", 1.271),
            "le-lann" => exact("N^2", n * n, None),
            "chang-roberts" => exact("N(N+1)/2", n * (n + 1) / 2, None),
            "hirschberg-sinclair" => {
                exact("8N(ceil(log2 N) + 1)", 8 * n * (ceil_log(2, n) + 1), None)
            }
            _ => return None,
        })
    }

    /// The most candidates that can enter this stage, counting from 1, where that is known.
    pub fn candidates(&self, stage: usize) -> Option<u64> {
        let (decay, first) = self.decay?;
        let divisor = match decay {
            Decay::By(factor) => factor.saturating_pow(stage as u32 - 1),
            Decay::Fibonacci => fibonacci().nth(stage - 1)?,
        };
        Some((first / divisor).max(1))
    }
}

/// F(1), F(2) and so on.
fn fibonacci() -> impl Iterator<Item = u64> {
    std::iter::successors(Some((1u64, 1u64)), |&(a, b)| Some((b, a.checked_add(b)?)))
        .map(|(a, _)| a)
}
