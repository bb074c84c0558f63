const container = document.getElementById("api-docs");

SwaggerUIBundle({
  domNode: container,
  url: container.dataset.schema,
  validatorUrl: null, // By default it sends the schema to an outside service.
  syntaxHighlight: false, // Its colours fall short of WCAG AA.
  defaultModelsExpandDepth: -1, // Each route shows its own.
});
