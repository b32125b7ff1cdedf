# Settings of `townsfolk serve`. Each option in `townsfolk serve --help` is a key here.
# /usr/share/doc/townsfolk/operations.md explains them. Restart the service after a change.
format: 1

world: /usr/share/townsfolk/examples/town
state: /var/lib/townsfolk
log_format: text

# With no key, every program on this machine may direct the town. Any other address needs a key.
listen: 127.0.0.1:7400
http: 127.0.0.1:7401
# key_file: town.keys
# tls_cert: certificate.pem
# tls_key: certificate.key
