//! Errors in terms that an artist can act on: the file, the item, the cause and the fix.

use serde::Serialize;
use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more faults. Whoever finds one gives the cause; callers add what they know on the way up.
#[derive(Clone, Debug)]
pub struct Error(pub Vec<Fault>);

#[derive(Clone, Debug, Default, Serialize)]
pub struct Fault {
    pub file: Option<String>,
    /// The path of the manifest key at fault; an array's element is named by its index.
    #[serde(skip)]
    pub key: Vec<String>,
    #[serde(flatten)]
    pub location: Option<Location>,
    pub message: String,
    pub hint: Option<String>,
}

/// A place in a text file. Lines and columns count from 1.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub line: usize,
    pub column: usize,
    #[serde(skip)]
    pub text: Arc<str>,
    #[serde(skip)]
    pub span: Range<usize>,
}

impl Location {
    pub fn new(text: &Arc<str>, span: Range<usize>) -> Self {
        let before = text.get(..span.start).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self { line, column, text: text.clone(), span }
    }
}

impl Error {
    pub fn new(cause: impl Display) -> Self {
        Self(vec![Fault { message: cause.to_string(), ..Fault::default() }])
    }

    /// A failed file operation: `action` is a verb such as "write".
    pub fn io(action: &str, path: &Path, cause: std::io::Error) -> Self {
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
    }

    /// Says how to fix it, unless something nearer the cause already has.
    pub fn hint(self, hint: impl Hint) -> Self {
        let Some(hint) = hint.text() else { return self };
        self.each(|fault| _ = fault.hint.get_or_insert_with(|| hint.clone()))
    }

    /// Names the file, unless something nearer the cause already has.
    pub fn file(self, path: &str) -> Self {
        self.each(|fault| _ = fault.file.get_or_insert_with(|| path.into()))
    }

    /// Names the item that the cause is in, such as "mesh `Trunk`".
    pub fn item(self, item: impl Display) -> Self {
        self.each(|fault| fault.message = format!("{item}: {}", fault.message))
    }

    /// Puts `keys` in front of the path of the manifest key at fault. A fault with a key and no file is
    /// shown at that key's line and column.
    pub fn key(self, keys: &[&str]) -> Self {
        self.each(|fault| _ = fault.key.splice(..0, keys.iter().map(|&key| key.to_owned())))
    }

    /// Every value, or the faults of every failure, so that a user sees all of them at once.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let (mut values, mut faults) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => faults.extend(error.0),
            }
        }
        if faults.is_empty() { Ok(values) } else { Err(Self(faults)) }
    }

    /// Fails with all of `errors`, if there are any.
    pub fn any(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        Self::gather(errors.into_iter().map(Err::<(), _>)).map(drop)
    }

    /// Both values, or the faults of both.
    pub fn both<A, B>(a: Result<A>, b: Result<B>) -> Result<(A, B)> {
        match (a, b) {
            (Ok(a), Ok(b)) => Ok((a, b)),
            (a, b) => Err(Self(a.err().into_iter().chain(b.err()).flat_map(|error| error.0).collect())),
        }
    }

    fn each(mut self, change: impl FnMut(&mut Fault)) -> Self {
        self.0.iter_mut().for_each(change);
        self
    }
}

impl From<bake_bundle::Malformed> for Error {
    fn from(cause: bake_bundle::Malformed) -> Self {
        Self::new(cause).hint("the file is damaged or is not valid glTF: export or download it again")
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, &self.location) {
            (Some(file), Some(Location { line, column, .. })) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|fault| {
            writeln!(f, "{fault}")?;
            fault.hint.iter().try_for_each(|hint| writeln!(f, "hint: {hint}"))
        })
    }
}

impl std::error::Error for Error {}

/// Text for [`Error::hint`], or `None` where there is nothing sure to say.
pub trait Hint {
    fn text(self) -> Option<String>;
}

impl Hint for Option<String> {
    fn text(self) -> Option<String> {
        self
    }
}

impl Hint for String {
    fn text(self) -> Option<String> {
        Some(self)
    }
}

impl<T: AsRef<str> + ?Sized> Hint for &T {
    fn text(self) -> Option<String> {
        Some(self.as_ref().into())
    }
}
