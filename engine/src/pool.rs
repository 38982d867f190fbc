//! Counts the users of things that are shared: meshes, materials, textures, images and tables.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Finds the index of a shared thing by its key, and tells when its last user has gone.
pub(crate) struct Pool<K, V> {
    by_key: FxHashMap<K, u32>,
    by_index: FxHashMap<u32, Entry<K, V>>,
    /// Indices whose count has touched zero.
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

impl<K: Clone + Eq + Hash, V> Pool<K, V> {
    /// The index and value that have this key.
    pub fn find(&self, key: &K) -> Option<(u32, &V)> {
        self.by_key.get(key).map(|index| (*index, &self.by_index[index].value))
    }

    /// The value at an index that is in use.
    pub fn get(&self, index: u32) -> &V {
        &self.by_index[&index].value
    }

    /// Adds a user. For the first one, `create` gives the index and the value.
    pub fn acquire(&mut self, key: K, create: impl FnOnce() -> (u32, V)) -> (u32, &V) {
        let index = *self.by_key.entry(key).or_insert_with_key(|key| {
            let (index, value) = create();
            self.by_index.insert(index, Entry { key: key.clone(), value, users: 0 });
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

    /// Forgets one thing that has no users, and returns it for its owner to free. Until then a new user can take it.
    pub fn take_unused(&mut self) -> Option<(u32, V)> {
        let is_unused = |index: &u32| self.by_index.get(index).is_some_and(|entry| entry.users == 0);
        let index = std::iter::from_fn(|| self.idle.pop()).find(is_unused)?;
        let Entry { key, value, .. } = self.by_index.remove(&index)?;
        self.by_key.remove(&key);
        Some((index, value))
    }

    /// All that it holds, in no order.
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.by_index.values().map(|entry| &entry.value)
    }

    /// How many things it holds.
    pub fn len(&self) -> usize {
        self.by_key.len()
    }
}
