//! How options and stored files name a ring.

use serde::{Deserialize, Serialize};

use super::{Additions, Algorithm, CATALOGUE, Params, RingError, RingModel, RuleFile};
use crate::typed;

/// The parameter that `--states` and a scenario's `states` set.
const STATES: &str = "K";

/// The built-in ring of this name, in any spelling.
pub fn builtin(name: &str) -> Result<RuleFile, RingError> {
    Ok((*typed::choice("ring", name, CATALOGUE, |builtin| builtin.name)?).into())
}

/// All that makes a [`RingModel`], in the form in which files hold it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The design's name.
    pub design: String,
    /// The number of cells.
    pub n: usize,
    /// K, for a built-in ring that has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub states: Option<u32>,
    /// The other parameters that were set.
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    /// The text of the rule file, unless it is built in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// What is added to it.
    #[serde(flatten)]
    pub additions: Additions,
}

impl Identity {
    /// The ring.
    pub fn model(&self) -> Result<RingModel, RingError> {
        let file = match &self.rules {
            Some(text) => RuleFile::new("rules", text),
            None => builtin(&self.design)?,
        };
        let ring =
            RingModel::from_rules(&file, self.n, &with_states(&file, &self.params, self.states)?)?;
        ring.with(self.additions)
    }

    /// The first version of the stored formats that can hold it.
    pub fn version(&self) -> u64 {
        let has_own_rules = self.rules.is_some() || !self.params.is_empty();
        self.additions.version().max(if has_own_rules { 2 } else { 1 })
    }
}

/// `params`, with K set to `states` if that is given.
pub fn with_states(
    file: &RuleFile,
    params: &Params,
    states: Option<u32>,
) -> Result<Params, RingError> {
    if states.is_some() && !file.has_param(STATES) {
        return Err(RingError::FixedStates(file.name()));
    }
    Ok(params.clone().into_iter().chain(states.map(|k| (STATES.into(), k.into()))).collect())
}

impl RingModel {
    /// What a file must hold to name this ring.
    pub fn identity(&self) -> Identity {
        let Algorithm { file, overrides, .. } = self.algorithm();
        let (mut params, states) = (overrides.clone(), self.states());
        params.retain(|name, _| states.is_none() || name != STATES);
        let rules = (!file.is_builtin()).then(|| file.text().into());
        let (design, n, additions) = (self.name().into(), self.n(), self.additions());
        Identity { design, n, states, params, rules, additions }
    }

    /// K, for a built-in ring that lets the user choose it.
    pub fn states(&self) -> Option<u32> {
        let algorithm = self.algorithm();
        algorithm.param(STATES).filter(|_| algorithm.file.is_builtin()).map(|k| k as u32)
    }
}
