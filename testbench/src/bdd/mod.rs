//! Sets of states and of steps, as binary decision diagrams. All use of OxiDD is here.

mod image;

use std::cell::{Cell, RefCell};
use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use oxidd::bcdd::{BCDDFunction as Diagram, BCDDManagerRef};
use oxidd::util::{AllocResult, OptBool};
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, FunctionSubst, HasWorkers,
    Manager, ManagerRef, Subst, WorkerPool,
};

pub use self::image::Direction;
use crate::gates::{Gate, Graph, Wire};
use crate::limits::{Limits, Stop};

/// A node, and its share of the tables that find it.
const BYTES_PER_NODE: u64 = 32;
/// The engine numbers its nodes with 31 bits.
const MOST_NODES: u64 = 1 << 30;
/// The cache of results takes time to set up and to clear, so a small design gets a small one.
const CACHED_RESULTS_PER_FLIP_FLOP_SQUARED: usize = 1024;
/// Collecting garbage empties that cache too, so it waits for at least this many nodes.
const GARBAGE_ALLOWED: usize = 1 << 20;
/// Below this many nodes, sharing work among threads does not pay.
const FEW_NODES: usize = 200_000;

/// The store of every [`Set`] of one proof.
pub struct Space {
    manager: BCDDManagerRef,
    abandoned: Arc<AtomicBool>,
    live_nodes: Cell<usize>,
    /// For each variable of a [`Self::pair`], the first of the two.
    pairs: RefCell<Vec<Option<u32>>>,
}

impl Space {
    /// Runs `work` on the engine's own threads, whose stacks are deep enough for its recursion.
    /// Once `abandoned` is set, every operation fails at once.
    pub fn with<T: Send>(
        flip_flops: usize,
        limits: Limits,
        abandoned: Arc<AtomicBool>,
        work: impl FnOnce(Rc<Self>) -> T + Send,
    ) -> T {
        let nodes = (limits.memory / BYTES_PER_NODE).clamp(1 << 10, MOST_NODES) as usize;
        let threads = rayon::current_num_threads() as u32;
        let cached =
            (CACHED_RESULTS_PER_FLIP_FLOP_SQUARED * flip_flops.max(1).pow(2)).min(nodes / 32);
        let manager = oxidd::bcdd::new_manager(nodes, cached, threads);
        let inner = manager.clone();
        manager.workers().set_split_depth(Some(0));
        manager.workers().install(move || {
            let (live_nodes, pairs) = Default::default();
            work(Rc::new(Self { manager: inner, abandoned, live_nodes, pairs }))
        })
    }

    /// Works out every gate of `graph` that is `needed`, from the sets where its input gates are 1.
    /// Returns the means to look a wire up.
    pub fn evaluate(
        self: &Rc<Self>,
        graph: &Graph,
        needed: &[bool],
        sources: impl Iterator<Item = (usize, Set)>,
    ) -> Box<dyn Fn(Wire) -> Set> {
        let mut values = vec![self.constant(false); graph.gates().len()];
        sources.for_each(|(gate, set)| values[gate] = set);
        let value = |values: &[Set], wire: Wire| {
            values[wire.gate()].clone().inverted_if(wire.is_inverted())
        };
        for (index, gate) in graph.gates().iter().enumerate().filter(|&(index, _)| needed[index]) {
            values[index] = match *gate {
                Gate::And(a, b) => value(&values, a) & &value(&values, b),
                Gate::Xor(a, b) => value(&values, a) ^ &value(&values, b),
                Gate::Low | Gate::Input => continue,
            };
        }
        Box::new(move |wire| value(&values, wire))
    }

    /// Adds a variable below all the others.
    pub fn variable(self: &Rc<Self>) -> Variable {
        let (number, diagram) = self.manager.with_manager_exclusive(|manager| {
            let number = manager.add_vars(1).start;
            (number, Diagram::var(manager, number))
        });
        self.pairs.borrow_mut().push(None);
        Variable { number, high: self.make(|| Ok(diagram)) }
    }

    /// Adds the variables of one bit before a step and after it, as [`Set::image`] takes them.
    pub fn pair(self: &Rc<Self>) -> [Variable; 2] {
        let pair = [(); 2].map(|()| self.variable());
        self.pairs.borrow_mut()[pair[0].number as usize..].fill(Some(pair[0].number));
        pair
    }

    /// The set of everything, or the empty set.
    pub fn constant(self: &Rc<Self>, value: bool) -> Set {
        let everything = self.make(|| Ok(Ok(self.manager.with_manager_shared(Diagram::t))));
        everything.inverted_if(!value)
    }

    /// The intersection of `sets`, which is quickest if they follow the order of the variables.
    pub fn all(self: &Rc<Self>, sets: impl DoubleEndedIterator<Item = Set>) -> Set {
        sets.rfold(self.constant(true), |all, set| all & &set)
    }

    /// The union of `sets`.
    pub fn any(self: &Rc<Self>, sets: impl DoubleEndedIterator<Item = Set>) -> Set {
        !self.all(sets.map(Set::not))
    }

    /// Where at most one of `sets` holds.
    pub fn at_most_one(self: &Rc<Self>, sets: impl DoubleEndedIterator<Item = Set>) -> Set {
        let start = (self.constant(false), self.constant(false));
        let (_, several) =
            sets.rfold(start, |(some, several), set| (&some | &set, several | &(some & &set)));
        !several
    }

    fn make(
        self: &Rc<Self>,
        operation: impl FnOnce() -> Result<AllocResult<Diagram>, Stop>,
    ) -> Set {
        let diagram = if self.abandoned.load(Relaxed) {
            Err(Stop::Interrupted)
        } else {
            operation().and_then(|diagram| diagram.map_err(|_| Stop::Memory))
        };
        Set { diagram, space: Rc::clone(self) }
    }

    /// The engine collects garbage only when it is nearly full, by when its tables have long
    /// outgrown the processor's caches.
    fn tidy(&self) {
        self.manager.with_manager_shared(|manager| {
            if manager.approx_num_inner_nodes() > 2 * self.live_nodes.get() + GARBAGE_ALLOWED {
                manager.gc();
                self.live_nodes.set(manager.num_inner_nodes());
                let split_depth = (self.live_nodes.get() < FEW_NODES).then_some(0);
                manager.workers().set_split_depth(split_depth);
            }
        });
    }
}

/// One bit of a state or of a step.
#[derive(Clone)]
pub struct Variable {
    number: u32,
    /// Where it is 1.
    pub high: Set,
}

impl Variable {
    /// Its place in the order, counted from the top.
    pub fn number(&self) -> u32 {
        self.number
    }
}

/// A value for every variable.
pub struct Point(Vec<bool>);

impl Point {
    pub fn value(&self, variable: &Variable) -> bool {
        self.0[variable.number as usize]
    }
}

/// Replaces variables with others.
pub struct Renaming(Subst<Diagram>);

impl Renaming {
    pub fn new<'a>(
        pairs: impl Iterator<Item = (&'a Variable, &'a Variable)>,
    ) -> Result<Self, Stop> {
        Self::putting(pairs.map(|(old, new)| (old, &new.high)))
    }

    /// Replaces variables with functions, each given as the set where it is 1.
    pub fn putting<'a>(pairs: impl Iterator<Item = (&'a Variable, &'a Set)>) -> Result<Self, Stop> {
        let pairs = pairs.map(|(old, new)| Ok((old.number, new.diagram()?.clone())));
        let (old, new): (Vec<_>, Vec<_>) = pairs.collect::<Result<_, Stop>>()?;
        Ok(Self(Subst::new(old, new)))
    }
}

/// A set of [`Point`]s.
///
/// An operation that is stopped gives a spoiled set, which spoils all that is made from it, as NaN
/// does. Every question about such a set is an error, so it cannot decide a proof.
#[derive(Clone)]
pub struct Set {
    diagram: Result<Diagram, Stop>,
    space: Rc<Space>,
}

impl Set {
    pub fn is_empty(&self) -> Result<bool, Stop> {
        Ok(!self.diagram()?.satisfiable())
    }

    pub fn meets(&self, other: &Self) -> Result<bool, Stop> {
        Ok(!(self & other).is_empty()?)
    }

    /// The size of its diagram.
    pub fn nodes(&self) -> Result<usize, Stop> {
        Ok(self.diagram()?.node_count())
    }

    pub fn equals(&self, other: &Self) -> Result<bool, Stop> {
        Ok(self.diagram()? == other.diagram()?)
    }

    pub fn contains(&self, point: &Point) -> Result<bool, Stop> {
        Ok(self.diagram()?.eval((0..).zip(point.0.iter().copied())))
    }

    /// A member, with a 0 wherever there is a choice.
    pub fn first(&self) -> Result<Option<Point>, Stop> {
        self.pick(|| false)
    }

    /// A member, for which `choose` decides each variable that could take either value.
    pub fn pick(&self, mut choose: impl FnMut() -> bool) -> Result<Option<Point>, Stop> {
        let cube = self.diagram()?.pick_cube(|_, _, _| choose());
        let value = |bit| if bit == OptBool::None { choose() } else { bit == OptBool::True };
        Ok(cube.map(|cube| Point(cube.into_iter().map(value).collect())))
    }

    pub fn inverted_if(self, invert: bool) -> Self {
        if invert { !self } else { self }
    }

    /// The set for some value of `variables`, which are given as the set where all are 1.
    pub fn forgetting(&self, variables: &Self) -> Self {
        self.space.make(|| Ok(self.diagram()?.exists(variables.diagram()?)))
    }

    /// `(self & other).forgetting(variables)`, without ever holding the intersection.
    pub fn joined(&self, other: &Self, variables: &Self) -> Self {
        self.space.tidy();
        self.space.make(|| {
            let (other, variables) = (other.diagram()?, variables.diagram()?);
            Ok(self.diagram()?.apply_exists(BooleanOperator::And, other, variables))
        })
    }

    /// The states that `steps` lead to from these, or that lead to these. A state is in the first
    /// variable of each [`Space::pair`], and a step is in both.
    pub fn image(&self, steps: &Self, direction: Direction) -> Self {
        self.space.tidy();
        let pairs = self.space.pairs.borrow();
        self.space.make(|| Ok(image::image(self.diagram()?, steps.diagram()?, direction, &pairs)))
    }

    pub fn renamed(&self, renaming: &Renaming) -> Self {
        self.space.tidy();
        self.space.make(|| Ok(self.diagram()?.substitute(&renaming.0)))
    }

    fn diagram(&self) -> Result<&Diagram, Stop> {
        self.diagram.as_ref().map_err(|&stop| stop)
    }
}

impl Not for &Set {
    type Output = Set;

    fn not(self) -> Set {
        self.space.make(|| Ok(BooleanFunction::not(self.diagram()?)))
    }
}

impl Not for Set {
    type Output = Self;

    fn not(self) -> Self {
        !&self
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $operation:ident) => {
        impl $name<&Set> for &Set {
            type Output = Set;

            fn $method(self, other: &Set) -> Set {
                self.space.make(|| Ok(self.diagram()?.$operation(other.diagram()?)))
            }
        }

        impl $name<&Set> for Set {
            type Output = Set;

            fn $method(self, other: &Set) -> Set {
                (&self).$method(other)
            }
        }
    };
}

operator!(BitAnd, bitand, and);
operator!(BitOr, bitor, or);
operator!(BitXor, bitxor, xor);

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// A few terms of a few literals each, so that most variables are skipped on most paths.
    fn random_set(space: &Rc<Space>, variables: &[&Variable], random: &mut impl Rng) -> Set {
        let mut set = space.constant(random.random());
        for _ in 0..random.random_range(0..6) {
            let mut term = space.constant(true);
            for variable in variables {
                if random.random_bool(0.3) {
                    term = term & &variable.high.clone().inverted_if(random.random());
                }
            }
            set = set ^ &term;
        }
        set
    }

    #[test]
    fn an_image_is_what_the_librarys_own_operations_give() {
        Space::with(8, Limits::default(), Arc::default(), |space| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
            let (upper, input, lower) =
                (space.pair(), space.variable(), [(); 3].map(|()| space.pair()));
            let pairs = || [&upper].into_iter().chain(&lower);
            let [now, next] = [0, 1].map(|time| space.all(pairs().map(|it| it[time].high.clone())));
            let swap = Renaming::new(pairs().flat_map(|[a, b]| [(a, b), (b, a)])).unwrap();
            let of_states: Vec<_> = pairs().map(|[now, _]| now).chain([&input]).collect();
            let of_steps: Vec<_> = pairs().flatten().chain([&input]).collect();
            for round in 0..2000 {
                space.manager.workers().set_split_depth(Some(round % 2 * 4));
                let [states, steps] =
                    [&of_states, &of_steps].map(|it| random_set(&space, it, &mut random));
                let after = states.joined(&steps, &now).renamed(&swap);
                let before = states.renamed(&swap).joined(&steps, &next);
                assert!(states.image(&steps, Direction::Forward).equals(&after).unwrap());
                assert!(states.image(&steps, Direction::Backward).equals(&before).unwrap());
            }
        });
    }
}
