//! Traces: rows that are steps, and rows that only advance time.
//! A trace can be written as the CSV that the command line reads.

use super::Property;

/// A value of the key.
pub type Key = u32;

/// A finite trace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// Its rows. Their times never go back.
    pub rows: Vec<Row>,
}

/// A row of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Its time.
    pub time: u64,
    /// Its step, or `None` if it only advances time.
    pub step: Option<Step>,
}

/// What happens at a step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// Its event, or `None` if the property declares none.
    pub event: Option<usize>,
    /// The key, if the event binds it.
    pub key: Option<Key>,
    /// A value for each of the property's fields, `None` where the event lacks it.
    pub fields: Vec<Option<i64>>,
    /// A value for each signal. A boolean is 0 or 1.
    pub signals: Vec<i64>,
}

impl Trace {
    /// The trace as CSV, with times in seconds. A row that only advances time has the undeclared event `other`.
    pub fn to_csv(&self, property: &Property) -> String {
        let mut header = vec!["time"];
        header.extend(property.events.first().map(|_| "event"));
        header.extend(property.key.iter().chain(&property.fields).map(String::as_str));
        header.extend(property.signals.iter().map(|signal| signal.name.as_str()));
        let mut text = header.join(",") + "\n";
        for row in &self.rows {
            let mut cells = vec![format!("{}.{:09}", row.time / 1_000_000_000, row.time % 1_000_000_000)];
            if let Some(step) = &row.step {
                cells.extend(step.event.map(|event| property.events[event].name.clone()));
                let key = property.key.as_ref().map(|_| step.key.map(i64::from));
                let values =
                    key.into_iter().chain(step.fields.iter().copied()).chain(step.signals.iter().copied().map(Some));
                cells.extend(values.map(|value| value.map(|value| value.to_string()).unwrap_or_default()));
            } else {
                assert!(!property.events.is_empty(), "with no event declared, every CSV row is a step");
                cells.push("other".into());
                cells.resize(header.len(), String::new());
            }
            text += &(cells.join(",") + "\n");
        }
        text
    }
}
