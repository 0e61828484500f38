//! Values that several actions need, and that are too large or too cheap to cache.

use super::Context;
use crate::sources::Lookups;
use crate::store::hash_value;
use crate::{Result, parallel};
use bake_bundle::Hash;
use serde::Serialize;
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Like an action, it is a value that names all that it reads.
pub trait Memo: Serialize + Sync + 'static {
    /// The most bytes that are kept of all values of this kind.
    const MEMORY: usize;

    type Value: Send + Sync + 'static;

    fn compute(&self, context: &Context) -> Result<Self::Value>;

    /// The memory that a value takes.
    fn bytes(value: &Self::Value) -> usize;
}

type Slot = Arc<Mutex<Option<(Arc<dyn Any + Send + Sync>, Lookups)>>>;

#[derive(Default)]
pub struct Memos {
    slots: Mutex<HashMap<(TypeId, Hash), Slot>>,
    /// The bytes that each kind has taken.
    memory: Mutex<HashMap<TypeId, usize>>,
}

impl Memos {
    pub fn get<M: Memo>(
        &self,
        memo: &M,
        compute: impl FnOnce() -> (Result<M::Value>, Lookups) + Send,
    ) -> (Result<Arc<M::Value>>, Lookups) {
        let slot = self.slot(memo);
        let mut slot = slot.lock().unwrap();
        if let Some((value, lookups)) = slot.clone() {
            return (Ok(value.downcast().expect("slots are by type")), lookups);
        }
        let (value, lookups) = parallel::apart(1, compute);
        let value = value.map(Arc::new);
        if let Some(value) = value.as_ref().ok().filter(|value| self.has_room::<M>(value)) {
            *slot = Some((value.clone(), lookups.clone()));
        }
        (value, lookups)
    }

    pub fn take<M: Memo>(&self, memo: &M) -> Option<(Arc<M::Value>, Lookups)> {
        let (value, lookups) = self.slot(memo).lock().unwrap().take()?;
        let value = value.downcast().expect("slots are by type");
        self.memory.lock().unwrap().entry(TypeId::of::<M>()).and_modify(|taken| *taken -= M::bytes(&value));
        Some((value, lookups))
    }

    /// Takes the room too, if there is any.
    fn has_room<M: Memo>(&self, value: &M::Value) -> bool {
        let mut memory = self.memory.lock().unwrap();
        let taken = memory.entry(TypeId::of::<M>()).or_default();
        (*taken + M::bytes(value) <= M::MEMORY).then(|| *taken += M::bytes(value)).is_some()
    }

    fn slot<M: Memo>(&self, memo: &M) -> Slot {
        let key = (TypeId::of::<M>(), hash_value(memo));
        self.slots.lock().unwrap().entry(key).or_default().clone()
    }
}
