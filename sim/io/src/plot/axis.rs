//! The range of an axis, and round numbers to mark on it.

use itertools::Itertools;

use super::drawing::round_step;

/// How values are spread along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Evenly.
    #[default]
    Linear,
    /// By their logarithm, so that a power law is a straight line.
    Log,
}

impl Scale {
    fn apply(self, value: f64) -> Option<f64> {
        let scaled = if self == Self::Log { value.log10() } else { value };
        scaled.is_finite().then_some(scaled)
    }
}

pub(super) struct Axis {
    scale: Scale,
    /// Ascending, and at least two. The axis runs from the first to the last.
    marks: Vec<f64>,
    from: f64,
    to: f64,
}

impl Axis {
    /// An axis that covers `values`, drawn between the coordinates `from` and `to`.
    pub fn new(scale: Scale, values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let shown = values.filter(|&value| scale.apply(value).is_some());
        let (low, high) = shown.minmax().into_option().unwrap_or((1.0, 2.0));
        let high = high.max(low + 1.0);
        let marks = match scale {
            Scale::Linear => {
                let step = round_step((high - low) / 10.0);
                let multiples = (low / step).floor() as i64..=(high / step).ceil() as i64;
                multiples.map(|multiple| multiple as f64 * step).collect()
            }
            Scale::Log => {
                let digits: &[f64] = if high / low > 3000.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
                let decades = low.log10().floor() as i32..=high.log10().ceil() as i32;
                let round = decades
                    .flat_map(|decade| digits.iter().map(move |digit| digit * 10f64.powi(decade)));
                let round = round.collect_vec();
                let first = round.iter().rposition(|&mark| mark <= low).unwrap_or(0);
                round[first..].iter().copied().take_while_inclusive(|&mark| mark < high).collect()
            }
        };
        Self { scale, marks, from, to }
    }

    /// The coordinate of a value, if the scale can show it.
    pub fn place(&self, value: f64) -> Option<f64> {
        let (low, high) =
            (self.scale.apply(*self.marks.first()?)?, self.scale.apply(*self.marks.last()?)?);
        Some(self.from + (self.scale.apply(value)? - low) / (high - low) * (self.to - self.from))
    }

    /// The coordinate and caption of each mark.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> + '_ {
        let caption = |mark: f64| if mark >= 1e6 { format!("{mark:e}") } else { mark.to_string() };
        self.marks.iter().filter_map(move |&mark| Some((self.place(mark)?, caption(mark))))
    }
}
