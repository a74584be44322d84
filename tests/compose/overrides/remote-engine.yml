# An engine on another machine cannot mount a file of this one.
secrets:
  ca: !override
    environment: COMPANY_CA
