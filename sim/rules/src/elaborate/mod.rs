//! From statements to an algorithm at one size.

mod statement;
mod term;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Mistake, line_of};
use crate::names::Names;
use crate::parse::KEYWORDS;
use crate::syntax::{Name, StatementKind};
use crate::validate::{self, Places};
use crate::{
    Algorithm, Binary, Error, Expr, Exprs, Goal, Legal, MAX_COUNTS, Op, Params, Question, RuleFile,
};

const BUILT_IN_VALUES: [&str; 7] = ["true", "false", "N", "first", "last", "enabled", "token"];
const MAX_NAME_LENGTH: usize = 48;
/// After this many mistakes, the rest of the file is not looked at.
const ENOUGH_MISTAKES: usize = 100;

#[derive(Clone, Copy)]
enum Meaning {
    Variable(usize),
    Value(Expr),
}

struct Elaborator<'a> {
    algorithm: Algorithm,
    text: &'a str,
    /// Where the places of the present statement count from.
    base: usize,
    /// Each name and where it was defined. It has no meaning if that statement has a mistake.
    scope: FxHashMap<&'static str, (Option<Meaning>, usize)>,
    /// The words in statements that could not be read, any of which may have been defined there.
    perhaps_defined: FxHashSet<&'a str>,
    /// The statements that a file has at most once, and where.
    stated: FxHashMap<&'static str, usize>,
    places: Places,
    mistakes: Vec<Mistake>,
    unmet_requirement: Option<(usize, String)>,
}

pub fn algorithm(file: &RuleFile, n: usize, overrides: &Params) -> Result<Algorithm, Error> {
    let mut elaborator = Elaborator::new(file, n, overrides);
    for (base, statement) in file.statements() {
        elaborator.base = *base;
        elaborator.statement(statement);
        if elaborator.mistakes.len() >= ENOUGH_MISTAKES {
            break;
        }
    }
    elaborator.base = 0;
    let is_broken =
        |(_, it): &(_, crate::syntax::Statement)| matches!(it.kind, StatementKind::Broken { .. });
    // What follows from a size that the file rules out is no mistake.
    if let Some((at, requirement)) = elaborator.unmet_requirement.take()
        && !file.statements().iter().any(is_broken)
    {
        let settings = [format!("N = {n}"), elaborator.algorithm.settings()];
        let settings = settings.iter().filter(|text| !text.is_empty()).join(", ");
        let (file, line) = (file.path().into(), line_of(file.text(), at));
        return Err(Error::Unmet { file, line, requirement, settings });
    }
    if elaborator.mistakes.is_empty() {
        elaborator.complete();
    }
    let Elaborator { mut algorithm, places, mut mistakes, .. } = elaborator;
    mistakes.extend(validate::finish(&mut algorithm, &places));
    if !mistakes.is_empty() {
        return Err(file.refuse(mistakes));
    }
    name_the_hardware(&mut algorithm);
    Ok(algorithm)
}

/// Ports come first, since other people's designs connect to them.
fn name_the_hardware(Algorithm { names, outputs, coins, variables, token, .. }: &mut Algorithm) {
    for output in outputs.iter_mut().skip(usize::from(token.is_some())) {
        output.port = names.output(output.name, output.bits);
    }
    for coin in coins {
        coin.port = names.signal(coin.name, 1);
    }
    for variable in variables {
        variable.register = names.signal(variable.name, variable.bits.len());
    }
}

impl<'a> Elaborator<'a> {
    fn new(file: &'a RuleFile, n: usize, overrides: &Params) -> Self {
        let mut exprs = Exprs::default();
        let (enabled, predicate) = (exprs.flag(Op::Enabled), exprs.constant(1));
        let algorithm = Algorithm {
            file: file.clone(),
            name: file.name(),
            n,
            overrides: overrides.clone(),
            params: Vec::new(),
            unmet_assumption: None,
            exprs,
            variables: Vec::new(),
            coins: Vec::new(),
            shorthands: Vec::new(),
            rules: Vec::new(),
            enabled,
            token: None,
            transits: Vec::new(),
            kind: None,
            legal: Legal { predicate, always: false, is_one_token: false },
            goal: Goal::Closed,
            outputs: Vec::new(),
            question: Question::default(),
            names: Names::for_ring(file.name()),
        };
        Self {
            algorithm,
            text: file.text(),
            base: 0,
            scope: FxHashMap::default(),
            perhaps_defined: FxHashSet::default(),
            stated: FxHashMap::default(),
            places: Places::default(),
            mistakes: Vec::new(),
            unmet_requirement: None,
        }
    }

    fn exprs(&mut self) -> &mut Exprs {
        &mut self.algorithm.exprs
    }

    fn refuse<T>(&mut self, at: usize, reason: impl Into<String>) -> Option<T> {
        self.mistakes.push(Mistake::new(self.base + at, reason));
        None
    }

    fn spelling(&mut self, name: &Name) -> Option<&'static str> {
        if name.text.len() > MAX_NAME_LENGTH {
            return self
                .refuse(name.at, format!("a name has at most {MAX_NAME_LENGTH} characters"));
        }
        Some(crate::intern(&name.text))
    }

    /// Makes `name` stand for `meaning`, and returns it if both are sound.
    fn define(&mut self, name: &Name, meaning: Option<Meaning>) -> Option<&'static str> {
        let text = self.spelling(name)?;
        if KEYWORDS.contains(&text) || BUILT_IN_VALUES.contains(&text) {
            return self.refuse(name.at, format!("`{text}` is reserved; choose another name"));
        }
        if let Some(&(_, at)) = self.scope.get(text) {
            let line = line_of(self.text, at);
            return self.refuse(name.at, format!("`{text}` is already defined, on line {line}"));
        }
        self.scope.insert(text, (meaning, self.base + name.at));
        meaning.map(|_| text)
    }

    fn look_up(&mut self, name: &str, at: usize) -> Option<Meaning> {
        if let Some((meaning, _)) = self.scope.get(name) {
            return *meaning;
        }
        if self.perhaps_defined.contains(name) {
            return None;
        }
        let known = self.scope.keys().copied().chain(BUILT_IN_VALUES).sorted();
        let nearest = known
            .filter(|&known| known != name)
            .map(|known| (strsim::jaro(&name.to_lowercase(), &known.to_lowercase()), known))
            .filter(|(likeness, _)| *likeness > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint =
            nearest.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default();
        let name: String = name.chars().take(MAX_NAME_LENGTH).collect();
        self.refuse(at, format!("`{name}` is not defined above this{hint}"))
    }

    /// Fills in what the file has left out.
    fn complete(&mut self) -> Option<()> {
        let Algorithm { token, n, .. } = self.algorithm;
        if self.algorithm.variables.is_empty() {
            return self.refuse(0, "the file has no variable; declare one, as in `var x : bool`");
        }
        let one_token = token.map(|token| {
            let Algorithm { exprs, transits, .. } = &mut self.algorithm;
            let mut total = exprs.count(token, n);
            for &transit in transits.iter() {
                let count = exprs.count(transit, n);
                total = exprs.binary(Binary::Add, total, count);
            }
            exprs.with(Binary::Equal, total, 1)
        });
        if !self.stated.contains_key("legal") {
            let reason = "nothing says which states are legal; add `token` or `legal`";
            let end = self.text.trim_end().len();
            self.algorithm.legal.predicate = one_token.or_else(|| self.refuse(end, reason))?;
        }
        let legal = &mut self.algorithm.legal;
        legal.is_one_token = Some(legal.predicate) == one_token && !legal.always;
        if self.algorithm.exprs.counts(self.algorithm.legal.predicate).len() > MAX_COUNTS {
            let reason = format!("`legal` may count at most {MAX_COUNTS} different things");
            return self.refuse(self.stated.get("legal").copied().unwrap_or(0), reason);
        }
        match (self.stated.get("goal"), token) {
            (None, Some(_)) => self.algorithm.goal = Goal::Circulates,
            (Some(&at), None) if self.algorithm.goal == Goal::Circulates => {
                return self.refuse(at, "only a token circulates; add `token`");
            }
            _ => {}
        }
        if self.algorithm.question.seeks_token && !self.algorithm.rules.is_empty() {
            return self.refuse(self.stated["token"], "a file with rules must say what a token is");
        }
        self.limit_what_rules_read();
        Some(())
    }
}
