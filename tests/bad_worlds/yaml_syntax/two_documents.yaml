kinds: {}
---
entities: {}
