// A key and a player's token travel in the same header, so the page has one box for both.
function withOneBox(spec) {
  const schemes = spec.components.securitySchemes;
  delete schemes.player_token;
  schemes.key.description = "An API key, or a player's token. Each route lists the roles that may call it.";
  for (const route of Object.values(spec.paths).flatMap(Object.values)) {
    route.security &&= route.security.filter((needed) => "key" in needed);
  }
  return spec;
}

fetch("openapi.json")
  .then((response) => response.json())
  .then((spec) =>
    SwaggerUIBundle({
      spec: withOneBox(spec),
      dom_id: "#reference",
      deepLinking: true,
      tryItOutEnabled: true,
      // The default asks an outside service to validate the document.
      validatorUrl: null,
    }),
  );
