//! Counts open connections against their limits.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// An address, or for IPv6 its /64 network.
pub(super) fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) if !address.is_loopback() => {
            Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into()
        }
        address => address,
    }
}

/// The connections of one kind, by network. The key `None` is the total.
#[derive(Clone, Default)]
pub(super) struct Slots(Arc<Mutex<HashMap<Option<IpAddr>, usize>>>);

/// Counts one connection until it is dropped.
pub(super) struct Slot(Slots, Option<IpAddr>);

impl Slots {
    fn counts(&self) -> MutexGuard<'_, HashMap<Option<IpAddr>, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One of `limit` slots for the network of `address`, or in all if there is none. Loopback has no limit of its own.
    pub(super) fn reserve(&self, address: Option<IpAddr>, limit: usize) -> Option<Slot> {
        let (network, mut counts) = (address.map(network_of), self.counts());
        let count = counts.get(&network).copied().unwrap_or_default();
        if count >= limit && !network.is_some_and(|it| it.is_loopback()) {
            return None;
        }
        counts.insert(network, count + 1);
        Some(Slot(self.clone(), network))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut counts = self.0.counts();
        if let Some(count @ 2..) = counts.remove(&self.1) {
            counts.insert(self.1, count - 1);
        }
    }
}
