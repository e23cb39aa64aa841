# A scripted answer costs $3 on this model, and $1 on the default one. Tests replace its connection.
models:
  dear:
    api: openai
    endpoint: http://127.0.0.1:9/v1
    model: dear
    price: { input: 0, output: 12000 }
    concurrency: 1
