SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  // The default asks an outside service to validate the document.
  validatorUrl: null,
});
