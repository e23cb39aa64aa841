models: { architect: dear, security: dear }
