use std::cell::OnceCell;

/// The page's variables that bear on tables.
#[derive(Clone, Copy)]
pub enum Setting {
    Setter,
    Getter,
    Baseline,
    ExceptionPrefix,
}

impl Setting {
    pub fn name(self) -> &'static str {
        match self {
            Setting::Setter => "SLIM_DT_SETTER",
            Setting::Getter => "SLIM_DT_GETTER",
            Setting::Baseline => "SLIM_DT_BASELINE",
            Setting::ExceptionPrefix => "SLIM_EXCEPTION_COMPARATOR",
        }
    }
}

/// Looks each one up when it is first needed.
pub struct Settings<'p> {
    variable: &'p dyn Fn(&str) -> Option<String>,
    values: [OnceCell<Option<String>>; 4],
}

impl<'p> Settings<'p> {
    pub fn new(variable: &'p dyn Fn(&str) -> Option<String>) -> Settings<'p> {
        Settings { variable, values: Default::default() }
    }

    /// An empty value is as good as none.
    pub fn get(&self, setting: Setting) -> Option<&str> {
        let value = self.values[setting as usize].get_or_init(|| (self.variable)(setting.name()));
        value.as_deref().filter(|value| !value.is_empty())
    }

    /// What a cell that expects an exception starts with.
    pub fn exception_prefix(&self) -> &str {
        self.get(Setting::ExceptionPrefix).unwrap_or("EXCEPTION:")
    }
}
