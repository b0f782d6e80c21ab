repo:
  namespace: hone
