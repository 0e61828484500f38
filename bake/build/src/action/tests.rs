use super::*;
use crate::cache::{Caches, Folder};
use crate::store::Store;
use crate::{Blob, Sources, Stored, files};
use bake_bundle::Hash;
use serde::Deserialize;
use std::fs;
use tempfile::TempDir;

/// The words of a file and, if there is one, of the file that its first word names.
#[derive(Serialize, Deserialize)]
struct Split {
    text: Blob,
    keep_words: bool,
}

impl Action for Split {
    const STAGE: &'static str = "split";
    type Output = Stored<Vec<String>>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let words = |blob| -> Result<Vec<String>> {
            Ok(crate::text::decode(&context.read(blob)?)?.split(' ').map(String::from).collect())
        };
        let mut all = words(self.text)?;
        if let Ok(path) = context.find_beside("a.txt", &all[0]) {
            all.extend(words(context.open(&path)?)?);
        }
        context.put(all)
    }

    fn caching(&self) -> Caching {
        if self.keep_words { Caching::Local } else { Caching::Output }
    }
}

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("a.txt", "b.txt one");
        project
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.0.path().join(path), text).unwrap();
    }

    /// The words, the action's record, and the sources that the lock would have.
    fn split(&self, code: u8, keep_words: bool) -> (String, Record, Vec<String>) {
        let sources = Sources::new(self.0.path(), self.0.path());
        let caches = Caches { local: Some(Folder::new(self.0.path().join("cache"))), team: None };
        let executor = Executor::new(&sources, &caches, Hash([code; 32]), &|_, _| {});
        let text = sources.open("a.txt").unwrap().blob;
        let words = executor.load(executor.run("a", Split { text, keep_words }).unwrap()).unwrap();
        (words.join(" "), executor.finish().remove(0), sources.reads().inputs.into_keys().collect())
    }
}

#[test]
fn a_result_serves_only_the_code_that_made_it() {
    let project = Project::new();
    assert_eq!([1, 1, 2, 1].map(|code| project.split(code, true).1.cached), [false, true, false, true]);
}

#[test]
fn a_result_holds_only_while_its_look_ups_have_the_same_answers() {
    let project = Project::new();
    assert_eq!(project.split(1, true).0, "b.txt one");
    for word in ["two", "three"] {
        project.write("b.txt", word);
        for cached in [false, true] {
            let (words, record, inputs) = project.split(1, true);
            assert_eq!((words, record.cached, inputs.len()), (format!("b.txt one {word}"), cached, 2));
        }
    }
    fs::remove_file(project.0.path().join("b.txt")).unwrap();
    let (words, _, inputs) = project.split(1, true);
    assert_eq!((words.as_str(), inputs.len()), ("b.txt one", 1));
}

#[test]
fn content_that_was_not_kept_or_is_damaged_is_made_again() {
    for keep_words in [false, true] {
        let project = Project::new();
        project.split(1, keep_words);
        let cache = project.0.path().join("cache");
        let entry = cache.join(&files::list(&cache).unwrap()[0]);
        if keep_words {
            let mut bytes = fs::read(&entry).unwrap();
            *bytes.last_mut().unwrap() ^= 1;
            fs::write(&entry, bytes).unwrap();
        }
        let (words, record, _) = project.split(1, keep_words);
        assert_eq!((words.as_str(), record.remade), ("b.txt one", true));
        assert_eq!(project.split(1, keep_words).1.cached, keep_words, "the entry is mended");
    }
}

#[test]
fn what_does_not_fit_in_memory_comes_back_from_disk() {
    let store = Store::new(std::env::temp_dir()).without_memory();
    let (value, bytes) = (vec![1.5, f32::INFINITY], bytes::Bytes::from("bytes"));
    let blobs = [Blob::of_value(&value), Blob::of(&bytes)];
    store.add_value(blobs[0], value.clone()).unwrap();
    store.add_bytes(blobs[1], &bytes).unwrap();
    assert_eq!((store.value::<Vec<f32>>(blobs[0]), store.bytes(blobs[1])), (Some(value.into()), Some(bytes)));
}

#[test]
fn a_source_that_changes_after_it_was_hashed_is_never_read_as_the_old_one() {
    let project = Project::new();
    project.write("large.txt", &"a".repeat(5000));
    std::thread::sleep(std::time::Duration::from_millis(60));
    let sources = Sources::new(project.0.path(), project.0.path());
    let (blob, executor) = (sources.hash("large.txt", false).unwrap(), Executor::uncached(&sources));
    assert_eq!(executor.read(blob).unwrap().len(), 5000);
    project.write("large.txt", &"b".repeat(5000));
    assert!(executor.read(blob).map_or(true, |bytes| Blob::of(&bytes) == blob));
}
