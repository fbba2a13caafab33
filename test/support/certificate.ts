import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./cleanup.ts";

/** A self-signed certificate for a name or an address. A process trusts it with `NODE_EXTRA_CA_CERTS` set to `path`. */
export function makeCertificate(host) {
  const cwd = tempFolder();
  const name = `subjectAltName=${/^[\d.]+$/.test(host) ? "IP" : "DNS"}:${host}`;
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
  execFileSync("openssl", [...request.split(" "), "-subj", `/CN=${host}`, "-addext", name], { cwd, stdio: "ignore" });
  const path = join(cwd, "cert.pem");
  return { key: readFileSync(join(cwd, "key.pem")), cert: readFileSync(path), path };
}
