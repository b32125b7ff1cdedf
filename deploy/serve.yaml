# Settings of `townsfolk serve`. Each option in `townsfolk serve --help` is a key here.
# /usr/share/doc/townsfolk/operations.md explains them. Restart the service after a change.
format: 1

# Set `world` to your own. It begins as a new town, and the example's save is set aside.
world: /usr/share/townsfolk/examples/town
state: /var/lib/townsfolk
log_format: text

listen: 127.0.0.1:7400
http: 127.0.0.1:7401
# The package makes this key. Every client, the viewer too, needs a token that is signed with it:
#   sudo townsfolk token --key-file /etc/townsfolk/town.keys --role director --for 12h
key_file: town.keys
# tls_cert: certificate.pem
# tls_key: certificate.key
