//! What validation found.

use super::change::Change;
use image::RgbaImage;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Files,
    Data,
    Tiles,
    Budget,
    Bedding,
    Adapter,
    Vertices,
    Culling,
    Materials,
    Variants,
    Clock,
    Drifts,
    Billboards,
    Switch,
    Memory,
}

impl Check {
    /// What holds of the things examined, when the check passes.
    pub fn claim(self) -> &'static str {
        match self {
            Self::Files => "files are listed, and match their hashes",
            Self::Data => "nodes decode, with indices in range, finite numbers and complete instances",
            Self::Tiles => {
                "tiles decode, meet their neighbours and parents, and hold the plants that they should"
            }
            Self::Budget => "tiers are within budget, and counted truly",
            Self::Bedding => "plants have all of their feet in the ground",
            Self::Adapter => "adapter opens",
            Self::Vertices => "vertices in the strongest wind agree with the reference and stay in bounds",
            Self::Culling => "frames are the same with culling on and off",
            Self::Materials => "draws have a representative",
            Self::Variants => "variants and LODs are as listed, and draw some pixels",
            Self::Clock => "frames stay the same unless the clock moves something that sways",
            Self::Drifts => "pieces of drifts have a representative, follow the clock and stay in bounds",
            Self::Billboards => "billboards have the right area and brightness from every side",
            Self::Switch => "LODs and billboards look like what they replace, where they replace it",
            Self::Memory => "loads leave GPU memory as it was",
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub check: Check,
    pub tier: Option<String>,
    pub node: Option<String>,
    pub cause: String,
    pub hint: Option<&'static str>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.check)?;
        self.tier.iter().try_for_each(|tier| write!(f, "tier `{tier}`: "))?;
        self.node.iter().try_for_each(|node| write!(f, "node `{node}`: "))?;
        f.write_str(&self.cause)
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub adapter: Option<String>,
    /// How many things each check that ran looked at.
    pub examined: BTreeMap<Check, usize>,
    pub faults: Vec<Fault>,
    /// What may be seen, but comes of the art and its settings.
    pub warnings: Vec<Fault>,
    /// By variant.
    pub switches: BTreeMap<String, Switches>,
    /// Every variant and LOD from several sides.
    #[serde(skip)]
    pub sheet: Option<RgbaImage>,
}

/// How much a variant changes from level to level, from the worst side.
#[derive(Debug, Default, Serialize)]
pub struct Switches {
    #[serde(flatten)]
    pub worst: Change,
    /// Into each level from 1.
    pub steps: Vec<Change>,
}

/// Where one check, on one tier, writes what it finds.
pub struct Findings<'a> {
    pub report: &'a mut Report,
    check: Check,
    tier: Option<&'a str>,
}

impl Report {
    /// Runs a check. If it cannot finish, that is a fault of its own, and the other checks go on.
    pub(super) fn run<T>(
        &mut self,
        check: Check,
        tier: Option<&str>,
        body: impl FnOnce(&mut Findings) -> crate::Result<T>,
    ) -> Option<T> {
        self.examined.entry(check).or_default();
        let mut findings = Findings { report: self, check, tier };
        body(&mut findings).map_err(|error| findings.error(error)).ok()
    }
}

impl Findings<'_> {
    pub fn examined(&mut self, count: usize) {
        *self.report.examined.entry(self.check).or_default() += count;
    }

    pub fn fault(&mut self, node: Option<&str>, cause: impl ToString) {
        self.report.faults.push(self.finding(node, cause, None));
    }

    pub fn warning(&mut self, node: Option<&str>, cause: impl ToString, hint: &'static str) {
        self.report.warnings.push(self.finding(node, cause, Some(hint)));
    }

    pub fn error(&mut self, error: impl Into<crate::Error>) {
        self.report.faults.push(match error.into() {
            crate::Error::Bundle(mut error) => self.finding(error.node.take().as_deref(), error, None),
            other => self.finding(None, &other, other.hint()),
        });
    }

    fn finding(&self, node: Option<&str>, cause: impl ToString, hint: Option<&'static str>) -> Fault {
        let [tier, node] = [self.tier, node].map(|name| name.map(Into::into));
        Fault { check: self.check, tier, node, cause: cause.to_string(), hint }
    }
}
