//! Every ring's rules, one file each. To add a ring, add its file and one line at the end here.

use super::Lanes;
use super::rules::{About, Field, Reaction, Rules, View};

/// A job that is compiled once for each design, so that its inner loop has no dispatch.
pub(super) trait Visitor {
    type Output;
    fn visit<R: Rules>(self, rules: R) -> Self::Output;
}

macro_rules! catalogue {
    ($($module:ident :: $ring:ident,)*) => {
        $(mod $module;)*

        /// Every ring design.
        pub const CATALOGUE: &[&About] = &[$(&$module::$ring::ABOUT),*];

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum AnyRules {
            $($ring($module::$ring),)*
        }

        impl AnyRules {
            pub fn all(states: u32) -> [Self; CATALOGUE.len()] {
                [$(Self::$ring(Rules::new(states))),*]
            }

            pub fn about(&self) -> &'static About {
                match self { $(Self::$ring(_) => &$module::$ring::ABOUT,)* }
            }

            pub fn takes_states(&self) -> bool {
                match self { $(Self::$ring(_) => $module::$ring::TAKES_STATES,)* }
            }

            pub fn fields(&self) -> Vec<Field> {
                match self { $(Self::$ring(rules) => rules.fields(),)* }
            }

            pub fn bits(&self) -> usize {
                match self { $(Self::$ring(rules) => rules.bits(),)* }
            }

            pub fn constant(&self, bit: usize, first: bool, last: bool) -> Option<bool> {
                match self { $(Self::$ring(rules) => rules.constant(bit, first, last),)* }
            }

            pub fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
                match self { $(Self::$ring(rules) => rules.react(view),)* }
            }

            pub fn accept<V: Visitor>(&self, visitor: V) -> V::Output {
                match *self { $(Self::$ring(rules) => visitor.visit(rules),)* }
            }
        }
    };
}

catalogue! {
    three_bit::ThreeBit,
    one_bit::OneBit,
    one_bit_t_only::OneBitTOnly,
    two_bit::TwoBit,
    dijkstra_k::DijkstraK,
    dijkstra_3::Dijkstra3,
    dijkstra_4::Dijkstra4,
    five_state::FiveState,
    multi_clock::MultiClock,
}
