//! What is declared of a material's parameter.

use super::Material;
use crate::parameter::{Field, Form, Group};

/// `inspect` and the first formats of projects call it by its name.
pub type MaterialParameter = Field<Material, About>;

pub struct About {
    pub form: Form,
    /// Whether it is worth showing for a material. It is stored and packed either way.
    pub applies: fn(&Material) -> bool,
    key: Option<&'static str>,
}

impl About {
    pub(super) const fn when(self, applies: fn(&Material) -> bool) -> Self {
        Self { applies, ..self }
    }

    pub(super) const fn key(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }
}

const fn listed(group: Group, label: &'static str, form: Form) -> About {
    About { form: form.control(group, label), applies: |_| true, key: None }
}

pub(super) const fn surface(label: &'static str, form: Form) -> About {
    listed(Group::Surface, label, form)
}

pub(super) const fn inside(label: &'static str, form: Form) -> About {
    listed(Group::Inside, label, form)
}

pub(super) const fn of_textures(label: &'static str, form: Form) -> About {
    listed(Group::Textures, label, form)
}

pub(super) const fn of_pattern(label: &'static str, form: Form) -> About {
    listed(Group::Pattern, label, form)
}

pub(super) const fn more(label: &'static str, form: Form) -> About {
    listed(Group::More, label, form)
}

impl MaterialParameter {
    /// Its name in files.
    pub fn key(&self) -> &'static str {
        self.about.key.unwrap_or(self.name)
    }
}

impl Material {
    pub fn parameter(name: &str) -> Option<&'static MaterialParameter> {
        Self::PARAMETERS.iter().find(|parameter| parameter.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_parameter_starts_in_its_range_and_takes_the_values_of_its_form() {
        for parameter in Material::PARAMETERS {
            let (mut material, form) = (Material::default(), parameter.about.form);
            let usual = parameter.get(&material);
            let other = form.other_than(usual);
            parameter.set(&mut material, other);
            assert!(other != usual && parameter.get(&material) == other, "{}", parameter.name);
            assert!([usual, other].iter().all(|&it| form.domain.check(it).is_ok()), "{}", parameter.name);
        }
    }
}
