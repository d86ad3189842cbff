//! What a parameter takes, and how the window offers it.

use super::{Domain, Value};

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub domain: Domain,
    pub unit: Unit,
    /// Of its control. With none, it has no control.
    pub group: Option<Group>,
    pub label: &'static str,
    /// What its slider reaches, where that is less than its range. It gives a colour a slider for its strength.
    pub span: Option<[f32; 2]>,
    pub is_logarithmic: bool,
    /// Its slider's neutral place is not at the left end.
    pub is_centred: bool,
    /// Where a number that was unset starts when it is turned on.
    pub first: f32,
}

/// The part of a panel that lists a control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Surface,
    /// What a material is like under its surface.
    Inside,
    Textures,
    Pattern,
    /// A material's rare parameters and textures.
    More,
    Environment,
    Picture,
    Frame,
    Quality,
    File,
    /// Its panel places it, since its control depends on the scene or the machine.
    Apart,
}

#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// Stands for the value in a flag's help.
    pub name: &'static str,
    /// Follows the number in the window.
    pub symbol: &'static str,
    pub decimals: Option<usize>,
}

impl Unit {
    pub const DEGREES: Self = Self { name: "DEGREES", symbol: "°", decimals: Some(1) };
    pub const MICROMETRES: Self = Self { name: "MICROMETRES", symbol: " µm", decimals: Some(3) };
    pub const KELVIN: Self = Self { name: "KELVIN", symbol: " K", decimals: Some(0) };

    pub const fn plain(name: &'static str) -> Self {
        Self { name, symbol: "", decimals: None }
    }
}

impl Form {
    pub const SWITCH: Self = Self::of(Domain::Switch);
    pub const SHARE: Self = Self::of(Domain::Number(0.0, 1.0));
    pub const COLOR: Self = Self::of(Domain::Color(1.0));

    pub const fn of(domain: Domain) -> Self {
        let unit = Unit::plain(match domain {
            Domain::Switch => "on|off",
            Domain::Whole(..) | Domain::Seed => "N",
            _ => "AMOUNT",
        });
        Self {
            domain,
            unit,
            group: None,
            label: "",
            span: None,
            is_logarithmic: false,
            is_centred: false,
            first: 1.0,
        }
    }

    pub const fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    pub const fn control(self, group: Group, label: &'static str) -> Self {
        Self { group: Some(group), label, ..self }
    }

    pub const fn span(self, from: f32, to: f32) -> Self {
        Self { span: Some([from, to]), ..self }
    }

    pub const fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    pub const fn centred(self) -> Self {
        Self { is_centred: true, ..self }
    }

    pub const fn first(self, first: f32) -> Self {
        Self { first, ..self }
    }

    /// The ends of its slider.
    pub fn ends(&self) -> [f32; 2] {
        self.span.or(self.domain.range()).unwrap_or([0.0, 1.0])
    }

    /// An everyday value that differs from this one, with which tests try every row of a table.
    pub fn other_than(&self, value: Value) -> Value {
        let [from, to] = self.ends();
        let mut others = [0.375, 0.625].into_iter().enumerate().map(|(index, share)| {
            let number = from + share * (to.min(from + 100.0) - from);
            match self.domain {
                Domain::Switch | Domain::Either(..) => Value::Switch(index == 0),
                Domain::Whole(..) => Value::Whole(number as u64),
                Domain::Seed => Value::Whole(7 + index as u64),
                Domain::Number(..) | Domain::Positive | Domain::Limit(_) => Value::Number(number),
                Domain::Color(_) => Value::Color(glam::vec3(number, number / 2.0, number / 4.0)),
                Domain::Choice(words) => Value::Word(words()[index].0),
            }
        });
        others.find(|&other| other != value).unwrap_or(value)
    }
}
