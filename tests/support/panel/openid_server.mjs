// A certified OpenID Connect server on loopback, with a bare sign-in page. Takes its settings as JSON, prints its address.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { library, client, accounts } = JSON.parse(process.argv[2]);
const { default: Provider } = await import(library);
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [client],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [client.client_secret] },
  claims: { email: ["email", "email_verified"], profile: ["preferred_username"], groups: ["groups"] },
  clientAuthMethods: [client.token_endpoint_auth_method],
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  renderError: (context, error) => (context.body = error),
});

const PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,"><form method="post">
  <label>Account <input name="sub"></label> <button>Continue</button> <button name="cancel" value="1">Cancel</button>`;

async function interact(request, response) {
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(PAGE);
  const form = new URLSearchParams(await text(request));
  if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: form.get("sub"), clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: form.get("sub") }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const protocol = provider.callback();
server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? interact : protocol)(request, response));
console.log(issuer);
