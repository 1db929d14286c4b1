// Certificates from a real ACME server, and the page behind a real proxy.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { test } from "node:test";

import { writeField } from "./game.js";
import * as s from "./support.js";

const DOMAIN = "game.test";

function makeCertificate(home) {
  const options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key.pem -out cert.pem -subj /CN=test";
  const extensions = ["subjectAltName=IP:127.0.0.1", "basicConstraints=CA:FALSE"].flatMap((it) => ["-addext", it]);
  execFileSync("openssl", ["req", ...options.split(" "), ...extensions], { cwd: home, stdio: "ignore" });
  return readFileSync(join(home, "cert.pem"));
}

/** The body and the certificate's serial number, or nothing if there is no trusted answer. */
function fetchOverTls(options) {
  return new Promise((resolve) => {
    const request = get({ host: "127.0.0.1", agent: false, ...options }, async (response) => {
      const serial = response.socket.getPeerCertificate().serialNumber;
      resolve({ serial, body: (await response.toArray()).join("") });
    });
    request.on("error", () => resolve(undefined));
  });
}

test("--domain gets a certificate, renews it with no restart, and keeps it", async (t) => {
  const home = s.tempFolder(t);
  const own = makeCertificate(home);
  const [acme, management, dns, dnsControl, port] = await s.freePorts(5);
  const pebble = {
    listenAddress: `127.0.0.1:${acme}`,
    managementListenAddress: `127.0.0.1:${management}`,
    certificate: "cert.pem",
    privateKey: "key.pem",
    tlsPort: port,
    httpPort: port,
    certificateValidityPeriod: 30,
  };
  writeFileSync(join(home, "pebble.json"), JSON.stringify({ pebble }));
  s.start(t, home, "pebble-challtestsrv", [
    ...["-dns01", `127.0.0.1:${dns}`, "-management", `127.0.0.1:${dnsControl}`, "-defaultIPv4", "127.0.0.1"],
    ...["-defaultIPv6=", "-http01=", "-https01=", "-tlsalpn01="],
  ]);
  const authority = s.start(t, home, "env", [
    ...["PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "pebble", "-config", "pebble.json", "-dnsserver", `127.0.0.1:${dns}`],
  ]);
  const root = await s.until("pebble", () => fetchOverTls({ port: management, path: "/roots/0", ca: own }));

  const serve = () => s.serve(t, home, writeField(home), "--listen", `127.0.0.1:${port}`, "--domain", DOMAIN,
    "--acme-directory", `https://127.0.0.1:${acme}/dir`, "--acme-roots", "cert.pem");
  const visit = () => fetchOverTls({ port, servername: DOMAIN, ca: root.body });
  const server = await serve();
  const first = await s.until("a certificate", visit);
  assert.match(first.body, /<canvas/);
  await s.until("a renewal", async () => ((await visit()) ?? first).serial !== first.serial);
  assert.equal(statSync(join(home, "tickrealm.db.acme")).mode & 0o077, 0);

  await Promise.all([authority.stop(), server.stop()]);
  await serve();
  await s.until("the kept certificate", () => fetchOverTls({ port, servername: DOMAIN, rejectUnauthorized: false }));
});

test("the manual's nginx serves the game under a sub-path", async (t) => {
  const home = s.tempFolder(t);
  makeCertificate(home);
  const [server, [port]] = await Promise.all([s.serve(t, home, writeField(home), "--trusted-proxy", "127.0.0.1"), s.freePorts(1)]);
  const manual = readFileSync(new URL("../../docs/web.md", import.meta.url), "utf8");
  const locations = /```nginx\n([^`]+)```/.exec(manual)[1].replace("127.0.0.1:7439", server.address);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path ${home}/${it};`);
  writeFileSync(join(home, "nginx.conf"), `
    daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${folders.join(" ")}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; ${locations} }
    }`);
  s.start(t, home, "/usr/sbin/nginx", ["-p", home, "-c", "nginx.conf", "-e", "stderr"]);
  await s.until("nginx", () => fetchOverTls({ port, rejectUnauthorized: false }));

  const page = await s.open(await s.launch(t, "--ignore-certificate-errors"), `https://127.0.0.1:${port}/game`);
  await s.logIn(page, "Ada");
  await s.reach(page, "playing");
  assert.deepEqual(page.errors, []);
});
