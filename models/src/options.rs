//! The choices a user has about the networks.

use std::fmt;
use std::str::FromStr;

use serde::de::{IntoDeserializer, value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelOptions {
    pub precision: Precision,
    pub sam: SamSize,
}

/// The arithmetic of the large linear layers. Attention, norms and residual sums are always fp32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    #[default]
    Int8,
    Fp32,
}

/// The size of SAM 2.1's Hiera encoder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SamSize {
    #[default]
    Tiny,
    Small,
    BasePlus,
    Large,
}

/// Text goes through serde, so that flags and config files cannot disagree on a spelling.
macro_rules! spell_with_serde {
    ($($choice:ty),*) => {$(
        impl FromStr for $choice {
            type Err = value::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::deserialize(text.into_deserializer())
            }
        }

        impl fmt::Display for $choice {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

spell_with_serde!(Precision, SamSize);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_are_spelled_as_in_the_manual() {
        assert_eq!("base-plus".parse(), Ok(SamSize::BasePlus));
        assert_eq!(format!("{} {}", SamSize::BasePlus, Precision::Fp32), "base-plus fp32");
        assert!("fp16".parse::<Precision>().unwrap_err().to_string().contains("`int8` or `fp32`"));
    }
}
