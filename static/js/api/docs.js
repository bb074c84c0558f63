const container = document.getElementById("api-docs");

// No validator: by default it sends the schema to an outside service.
SwaggerUIBundle({ domNode: container, url: container.dataset.schema, validatorUrl: null });
