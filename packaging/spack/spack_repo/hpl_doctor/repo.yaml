repo:
  namespace: hpl_doctor
  api: v2.0
