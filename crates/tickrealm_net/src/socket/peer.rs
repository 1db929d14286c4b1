//! Decides from a request's headers who a client is, and whether it may play.

use std::net::{IpAddr, SocketAddr};

use http::{
    HeaderMap, Uri,
    header::{FORWARDED, HOST, ORIGIN},
    uri::Authority,
};

use super::{ListenOptions, slots::network_of};
use crate::Farewell;

/// The other end of a connection.
#[derive(Clone, Copy)]
pub(super) struct Peer {
    pub(super) address: IpAddr,
    pub(super) is_proxy: bool,
    pub(super) has_tls: bool,
}

/// Who has sent a request. The site finds an `Option` of it among the request's extensions.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Caller {
    /// Their address, or for IPv6 its /64 network.
    pub network: IpAddr,
    /// Whether the browser has reached the server or its proxy by TLS. If not, it is on this machine.
    pub is_secure: bool,
    /// Whether the request says that it comes from one of this server's own pages.
    pub is_from_own_page: bool,
}

impl Peer {
    /// `None` unless the request is encrypted, or comes from this machine under a local name.
    pub(super) fn caller(self, headers: &HeaderMap, options: &ListenOptions) -> Option<Caller> {
        let is_secure = self.has_tls || (self.is_proxy && !self.is_local(headers));
        let address = self
            .real_address(headers, options)
            .ok()
            .filter(|_| is_secure || self.is_local(headers))?;
        let is_own =
            headers.get(ORIGIN).is_some_and(|it| self.is_own_origin(it.as_bytes(), headers));
        let is_from_own_page =
            is_own && headers.get("sec-fetch-site").is_none_or(|it| it == "same-origin");
        Some(Caller { network: network_of(address), is_secure, is_from_own_page })
    }

    /// The host that the client asked for.
    pub(super) fn host(self, headers: &HeaderMap) -> Option<Authority> {
        let forwarded = headers.get("x-forwarded-host").filter(|_| self.is_proxy);
        let host: Authority = forwarded.or(headers.get(HOST))?.as_bytes().try_into().ok()?;
        (!host.as_str().contains('@')).then_some(host)
    }

    /// Whether the client is on this machine, and calls it by a name that no stranger's site can have.
    pub(super) fn is_local(self, headers: &HeaderMap) -> bool {
        let is_local_name = |host: Authority| {
            host.host().eq_ignore_ascii_case("localhost")
                || host
                    .host()
                    .trim_matches(['[', ']'])
                    .parse()
                    .is_ok_and(|it: IpAddr| it.is_loopback())
        };
        self.address.is_loopback()
            && !headers.contains_key("x-forwarded-for")
            && !headers.contains_key(FORWARDED)
            && self.host(headers).is_some_and(is_local_name)
    }

    /// Whether `origin` is that of a page which this server gave out. With neither TLS nor a proxy the host proves
    /// nothing, since any site can point its name at loopback.
    fn is_own_origin(self, origin: &[u8], headers: &HeaderMap) -> bool {
        let (Ok(origin), Some(host)) = (Uri::try_from(origin), self.host(headers)) else {
            return false;
        };
        let is_secure = origin.scheme_str() == Some("https");
        let port = origin.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        let is_same_port = match host.port_u16() {
            Some(asked) => asked == port,
            // A proxy may drop the port.
            None => self.is_proxy || origin.port().is_none(),
        };
        origin.host().is_some_and(|it| it.eq_ignore_ascii_case(host.host()))
            && is_same_port
            && (self.is_proxy || if self.has_tls { is_secure } else { self.is_local(headers) })
    }

    /// Checks the origin, and that plain text is allowed from this peer. Returns the client's real address.
    pub(super) fn check(
        self,
        headers: &HeaderMap,
        options: &ListenOptions,
    ) -> Result<IpAddr, Farewell> {
        let is_allowed = |origin: &[u8]| {
            let is_it =
                |it: &String| it.trim_end_matches('/').as_bytes().eq_ignore_ascii_case(origin);
            options.origins.iter().any(is_it) || self.is_own_origin(origin, headers)
        };
        if !headers.get_all(ORIGIN).iter().all(|origin| is_allowed(origin.as_bytes())) {
            return Err(Farewell::stop("This web page is not among the server's `origins`."));
        }
        self.real_address(headers, options)
    }

    fn real_address(
        self,
        headers: &HeaderMap,
        options: &ListenOptions,
    ) -> Result<IpAddr, Farewell> {
        if !self.is_proxy {
            return match self.has_tls || self.address.is_loopback() {
                true => Ok(self.address),
                false => Err(Farewell::stop("This server takes plain text only from its proxy.")),
            };
        }
        // A client can write anything at the start of the list. Each proxy adds to its end.
        let lists = headers.get_all("x-forwarded-for").iter().rev();
        let hops = lists.flat_map(|it| it.as_bytes().rsplit(|&byte| byte == b','));
        let mut hops =
            hops.map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).map(forwarded_address);
        hops.find(|hop| !hop.is_some_and(|it| options.trusted_proxies.contains(&it)))
            .unwrap_or(Some(self.address))
            .ok_or_else(|| {
                Farewell::stop("The proxy sent an `X-Forwarded-For` that is no address.")
            })
    }
}

/// Some proxies add the port, or put an IPv6 address in brackets.
fn forwarded_address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim_matches('"');
    let address = hop.parse::<SocketAddr>().map(|it| it.ip());
    Some(address.or_else(|_| hop.trim_matches(['[', ']']).parse()).ok()?.to_canonical())
}
