apiVersion: v2
name: squad-mcp
description: The squad-mcp server and its optional workers
type: application
version: 0.1.0
appVersion: "0.1.0"
