use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, Weak},
};

/// One shared value per key, for as long as anyone holds it.
pub struct Keyed<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K, V> Default for Keyed<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, V> Keyed<K, V> {
    pub fn get(&self, key: &K) -> Arc<V>
    where
        V: Default,
    {
        self.get_or_make(key, V::default)
    }

    pub fn get_or_make(&self, key: &K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        values.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            // Sweeping only when the map would grow keeps the cost per call constant.
            if values.len() == values.capacity() {
                values.retain(|_, value| value.strong_count() > 0);
            }
            let value = Arc::new(make());
            values.insert(key.clone(), Arc::downgrade(&value));
            value
        })
    }

    pub fn if_in_use(&self, key: &K) -> Option<Arc<V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key)?.upgrade()
    }
}
