//! Real sockets: logins, chat, operators and limits.
