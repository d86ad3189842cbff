//! The ways to denoise, and the order in which they are tried.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Denoiser;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DenoiseMethod {
    OidnOnCard,
    Optix,
    OidnOnCpu,
    Builtin,
}

impl DenoiseMethod {
    /// OIDN is the cleaner network, but on the CPU it is hundreds of times as slow as either on a card.
    const BEST_FIRST: [Self; 4] = [Self::OidnOnCard, Self::Optix, Self::OidnOnCpu, Self::Builtin];

    /// Those of the wanted denoiser, and then the stand-ins. The built-in filter ends every list.
    pub fn ranked(wanted: Denoiser) -> Vec<Self> {
        let mut methods = Self::BEST_FIRST.to_vec();
        methods.sort_by_key(|method| method.denoiser() != wanted);
        methods.truncate(methods.iter().take_while(|&&method| method != Self::Builtin).count() + 1);
        methods
    }

    pub fn denoiser(self) -> Denoiser {
        match self {
            Self::OidnOnCard | Self::OidnOnCpu => Denoiser::Oidn,
            Self::Optix => Denoiser::Optix,
            Self::Builtin => Denoiser::Builtin,
        }
    }
}

impl fmt::Display for DenoiseMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::OidnOnCard => "Intel Open Image Denoise on the card",
            Self::Optix => "the OptiX denoiser",
            Self::OidnOnCpu => "Intel Open Image Denoise on the CPU",
            Self::Builtin => "the built-in filter",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DenoiseMethods(u8);

impl DenoiseMethods {
    pub fn insert(&mut self, method: DenoiseMethod) {
        self.0 |= 1 << method as u8;
    }

    pub fn contains(self, method: DenoiseMethod) -> bool {
        self.0 & 1 << method as u8 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::DenoiseMethod::*;
    use super::*;

    #[test]
    fn the_wanted_denoiser_comes_first_and_the_built_in_one_last() {
        assert_eq!(DenoiseMethod::ranked(Denoiser::Auto), [OidnOnCard, Optix, OidnOnCpu, Builtin]);
        assert_eq!(DenoiseMethod::ranked(Denoiser::Oidn), [OidnOnCard, OidnOnCpu, Optix, Builtin]);
        assert_eq!(DenoiseMethod::ranked(Denoiser::Optix), [Optix, OidnOnCard, OidnOnCpu, Builtin]);
        assert_eq!(DenoiseMethod::ranked(Denoiser::Builtin), [Builtin]);
    }
}
