"""The symbols that programs export to the plug-ins they load."""

import re

# Node exports its own API, and the libraries that it bundles.
NODE = re.compile(
    r"_(?:napi_|node_|uv_|v8_|_Z\w{0,12}?(?:2v8|4node|5cppgc|12v8_inspector|\dicu_)"
    r"|(?:de|in)flate|(?:un)?compress|crc32|adler32|gz|zlib|zError|get_crc_table|Brotli|ZSTD_"
    r"|ares_|nghttp2_|llhttp_|u\w*_\d\d$|[di]2[dio]_|o2i_|OpenSSL_"
    r"|(?:AES|ASN1|BF|BIO|BN|BUF|CMAC|CMS|COMP|CONF|CRYPTO|DES|DH|DSA|DTLS|EC|ECDH|ECDSA|ENGINE"
    r"|ERR|EVP|GENERAL|HMAC|MD[45]|OBJ|OCSP|OPENSSL|OSSL|PEM|PKCS\d+|RAND|RC4|RIPEMD160|RSA"
    r"|SHA\d*|SRP|SSL|TLS|TS|UI|X509|X509V3|X509v3)(?:_|$))"
)
PYTHON = re.compile(r"__?Py|_HPy")
OTHER_INTERPRETERS = re.compile(
    r"_(?:Rf?_|Perl|PL_|rb_|ruby_|luaL?_|Tcl_|Tk_|_?zend_|jl_|enif_|js_|bare_)"
)


def is_interpreter_symbol(symbol: str) -> bool:
    return any(host.match(symbol) for host in (PYTHON, OTHER_INTERPRETERS, NODE))
