//! Counts the users of things that entities share.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Finds the GPU index of a shared thing by its key, and tells when its last user has gone.
pub(super) struct Pool<K, V> {
    by_key: FxHashMap<K, u32>,
    by_index: FxHashMap<u32, Entry<K, V>>,
    /// Indices whose count has touched zero since the last sweep.
    idle: Vec<u32>,
}

struct Entry<K, V> {
    key: K,
    /// Also keeps alive whatever the key points to, so that its address is not used again.
    value: V,
    users: u32,
}

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self { by_key: FxHashMap::default(), by_index: FxHashMap::default(), idle: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V> Pool<K, V> {
    /// The index and value that have this key.
    pub fn find(&self, key: K) -> Option<(u32, &V)> {
        self.by_key.get(&key).map(|index| (*index, &self.by_index[index].value))
    }

    /// Adds a user. For the first one, `create` gives the index and the value.
    pub fn acquire(&mut self, key: K, create: impl FnOnce() -> (u32, V)) -> (u32, &V) {
        let index = *self.by_key.entry(key).or_insert_with(|| {
            let (index, value) = create();
            self.by_index.insert(index, Entry { key, value, users: 0 });
            index
        });
        let entry = self.by_index.get_mut(&index).expect("each key has an entry");
        entry.users += 1;
        (index, &entry.value)
    }

    /// Adds or removes users. An index that the pool does not know, such as `NONE`, is ignored.
    pub fn add_users(&mut self, index: u32, count: i32) {
        if let Some(entry) = self.by_index.get_mut(&index) {
            entry.users = entry.users.wrapping_add_signed(count);
            if entry.users == 0 {
                self.idle.push(index);
            }
        }
    }

    /// Forgets what has no users, and calls `destroy` with each index.
    pub fn sweep(&mut self, mut destroy: impl FnMut(u32)) {
        for index in self.idle.drain(..) {
            if let Some(key) = self.by_index.get(&index).filter(|entry| entry.users == 0).map(|entry| entry.key) {
                self.by_index.remove(&index);
                self.by_key.remove(&key);
                destroy(index);
            }
        }
    }

    /// How many things it holds.
    pub fn len(&self) -> usize {
        self.by_key.len()
    }
}
