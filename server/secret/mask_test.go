package secret

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	encoding "encoding/base64"
	"encoding/pem"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Tokens are put together at run time, so that no scanner takes this file for a leak.
const random = "q7Zk2VxP9mWb4RtYc8LnJ3hGd6FsA1eUo5KiX0zQwEvBn7Hj2MpC4yTg9DrS6fLa"

func TestMasksSecrets(t *testing.T) {
	hex, chosen := "9f86d081884c7d659a2feaa0c55ad015", "Xk9mQ2vLp7"
	for _, c := range []struct{ before, secret, after string }{
		{`token := "`, "ghp_" + random[:36], `"`},
		{"", "ghp_" + strings.Repeat("a", 36), ""},
		{"", "ghp_" + "ThisLooksLikeWordsButHasTheRightShape", " // gitleaks:allow"},
		{"", "github_pat_" + random[:22] + "_" + random[:59], "."},
		{"see ", "nvapi-" + random[:30] + "_-" + random[:32], ", then"},
		{"", "sk-ant-" + "api03-" + random, ""},
		{"", "sk-proj-" + random, ""},
		{"KEY=", "sk-" + random[:48], ""},
		{"<id>", "AKIA" + "IOSFODNN7EXAMPLE", "</id>"},
		{"/maps?key=", "AIza" + random[:35], "&z=1"},
		{`"line\n`, "xoxb-" + "1234567890-1234567890123-" + random[:24], `"`},
		{"key%3D", "glpat-" + random[:20], ""},
		{"", "sk_live_" + random[:24], ""},
		{"", "SG." + random[:22] + "." + random[:43], ""},
		{"bot123456789:", "AA" + random[:33], "/getMe"},
		{"https://", "hooks.slack.com/" + "services/T0A1B2C3D/B9Z8Y7X6W/" + random[:24], ""},
		{"", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + random[:43], ""},
		{"aws_secret_access_key = ", random[:20] + "/" + random[:19], ""},
		{"DATADOG_API_KEY=", hex, ""},
		{`api_key: str = "`, hex, `"`},
		{`headers.set("X-Api-Key", "`, hex, `")`},
		{"const clientSecret =\n  '", random[:32], "'"},
		{"- name: API_TOKEN\n  value: ", random[:32], ""},
		{"Authorization: Bearer ", random[:40], ""},
		{"AccountName=a;AccountKey=", random + "==", ";Suffix=x"},
		{"postgres://app:", "hunter2", "@db/prod"},
		{"redis://:", "p/w#r@d", "@cache:6379"},
		{"mysql://root:", "a@b", "@db/x?mail=c@d"},
		{"amqp://u:", "%40dm1n", "@mq"},
		{"https://me@example.com:", "swordfish", "@proxy"},
		{`"password": "`, "Tr0ub4dor&3", `",`},
		{"  DB_PASSWORD: ", "c0rrect-horse", ""},
		{"Server=db;Pwd=", "Adm1n!now", ";Encrypt=true"},
		{"password: ", chosen, " # production"}, {"password: ", chosen, "  "}, {"password = ", chosen, " ; production"},
		{"# password: ", chosen, ""}, {"password: ", "Xk9m.Q2vLp7", ""}, {"password: ", "Xk9m(Q2vLp7", ""}, {"DB_PASSWORD=", "Xk9m&Q2vLp7", ""},
		{"db: {user: app, password: ", chosen, "}"}, {"password: ", "MyPassword2024x", ""}, {"password: ", "str0ngenough", ""},
		{`password: str = "`, chosen, `"`}, {`var password string = "`, chosen, `"`}, {`char password[] = "`, chosen, `";`},
		{"define('DB_PASSWORD', '", chosen, "');"}, {`<add key="password" value="`, chosen, `"/>`}, {`setPassword("`, chosen, `")`},
		{"DB_PASSWORD=", "blue_sky_2024", ""}, {"password: ", "hunter2", ""},
		{"ENV DB_PASSWORD ", chosen, ""}, {"- name: DB_PASSWORD\n  value: ", chosen, ""},
		{"SECRET_KEY = '", "django-" + "insecure-x7#k2m@9q!v4z$8w^n1b&5c*3j(6h)0g_f+d=s-a", "'"}, {`client_secret: "`, "x7#k2m@9q!v4z$8w^n1b&5c", `"`},
	} {
		got, want := Mask("one\n"+c.before+c.secret+c.after+"\ntwo"), "one\n"+c.before+Marker+c.after+"\ntwo"
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLeavesCodeAlone(t *testing.T) {
	for _, code := range []string{
		`password := os.Getenv("DB_PASSWORD")`,
		`token = base64.StdEncoding.EncodeToString(sha256Sum)`,
		`connect(password=password1, user=user)`,
		`password: Base64String;`, `password = sha256(pw)`, `password = args.db1.secret`, `fields = ("password", "password2")`, `check(password, argon2id)`,
		`PASSWORD=${POSTGRES_PASSWORD_1}`,
		`private_key: ed25519.Ed25519PrivateKey`,
		`const STORAGE_KEY = "user-preferences-panel-v2"`,
		`KMS_KEY = 'fs.s3.cse.kms.keyId'`,
		`key: "000102030405060708090a0b0c0d0e0f"`,
		`commit = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"`,
		`"nextToken": "` + random + `"`,
		`github.com/x/go-oauth v0.0.0-20180319155456-bca2e7f09a17 h1:` + random[:43] + `=`,
		`sk_X509_LOOKUP_set_cmp_func(sk, cmp); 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`,
		`class="sk-fading-circle-container-large" npm_config_registry_override_for_tests`,
		`ASIAPACIFICREGIONSERVERS, task-runner-for-integration-tests-2024`,
		`"postgres://%s:%s@%s" postgres://${USER}:${PASS}@db redis://:$REDIS_PASSWORD@x ftp://u:<password>@h ftp://u:{pw}@h`,
		`http://localhost:8080/users/@me https://registry.example/@scope/a@1 ssh://git@host:22/x http://[::1]:80/@a`,
		"const begin = \"-----BEGIN RSA PRIVATE KEY-----\"\nif strings.HasPrefix(text, begin) {\n\treturn parseTraditionalEncodedPrivateKeyMaterial(text)\n}\nconst end = \"-----END RSA PRIVATE KEY-----\"",
		"-----BEGIN CERTIFICATE-----\n" + random + "\n-----END CERTIFICATE-----",
	} {
		if got := Mask(code); got != code {
			t.Errorf("%s\nbecame\n%s", code, got)
		}
	}
}

func TestMasksPrivateKeysInAnyWrapping(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 1024)
	ecKey, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	ecBytes, _ := x509.MarshalECPrivateKey(ecKey)
	for label, der := range map[string][]byte{"RSA PRIVATE KEY": x509.MarshalPKCS1PrivateKey(rsaKey), "EC PRIVATE KEY": ecBytes} {
		key := string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
		lines := strings.Split(strings.TrimSpace(key), "\n")
		body := encoding.StdEncoding.EncodeToString(der)
		for name, text := range map[string]string{
			"plain":        key,
			"CRLF":         strings.ReplaceAll(key, "\n", "\r\n"),
			"indented":     strings.ReplaceAll(key, "\n", "\n    "),
			"commented":    strings.ReplaceAll(key, "\n", "\n// "),
			"in a diff":    strings.ReplaceAll(key, "\n", "\n-"),
			"escaped":      strconv.Quote(key),
			"PHP's JSON":   strings.ReplaceAll(strconv.Quote(key), "/", `\/`),
			"joined":       `"` + strings.Join(lines, "\\n\" +\n\t\"") + `"`,
			"on one line":  strings.Join(lines, " "),
			"encrypted":    strings.Replace(key, "\n", "\nProc-Type: 4,ENCRYPTED\n\n", 1),
			"no footer":    strings.Join(lines[:len(lines)-1], "\n"),
			"no header":    strings.Join(lines[1:], "\n"),
			"PGP's labels": strings.ReplaceAll(key, label, "PGP PRIVATE KEY BLOCK"),
		} {
			got := Mask("before()\n" + text + "\nafterwards()")
			if !strings.HasPrefix(got, "before()\n") || !strings.HasSuffix(got, "\nafterwards()") || strings.Count(got, "\n") != strings.Count(text, "\n")+2 {
				t.Errorf("%s, %s: the text around it changed:\n%s", label, name, got)
			}
			for at := 0; at+8 <= len(body); at += 4 {
				if strings.Contains(got, body[at:at+8]) {
					t.Fatalf("%s, %s: %s shows in\n%s", label, name, body[at:at+8], got)
				}
			}
		}
		if got := Mask("tls.key: " + encoding.StdEncoding.EncodeToString([]byte(key))); got != "tls.key: "+Marker {
			t.Errorf("%s in base64: %s", label, got)
		}
	}
}

func checkSpans(t interface{ Fatalf(string, ...any) }, text string) {
	done := -1
	for _, span := range Find(text) {
		if span.Start <= done || span.End <= span.Start || strings.ContainsAny(text[span.Start:span.End], "\r\n") {
			t.Fatalf("bad span %v in %q", span, text)
		}
		done = span.End
	}
}

func TestMaskingKeepsLines(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\r\n", " ", `\`, `\n`, `"`, "=", ":", "@", "%", ",", "://", "a", "password", "token", "ghp_", "eyJ", random, random[:9],
		"-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "Private-Lines:",
		"\r", "\t", "'", "(", ")", "|", "-", "+", "<", ">", "%3D", " -u ", " -p", "login", "value", "secrets", "kind: Secret", "data:", `"data":{`,
		"INSERT INTO t ", " VALUES ", "@tcp(", "Otter4471!", "sqlplus ", "a/", "/",
	})
	rapid.Check(t, func(t *rapid.T) { checkSpans(t, strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")) })
}

func FuzzFind(f *testing.F) {
	f.Add("-----BEGIN PRIVATE KEY-----\n" + random + "\nAB==\n-----END PRIVATE KEY-----")
	f.Add("a://b:c@d password='abcd1234' token=" + random)
	f.Add("12345:AA" + random[:33] + " SK" + random + " eyJhbGciOiJIUzI1.eyJ")
	for _, form := range forms(f) {
		f.Add(fill(form))
	}
	f.Fuzz(func(t *testing.T, text string) { checkSpans(t, text) })
}

// BenchmarkMask includes texts made to be slow: each must stay linear.
func BenchmarkMask(b *testing.B) {
	for _, unit := range []string{
		"\tif err := server.ListenAndServe(ctx, address); err != nil {\n", random, "sk-a-", "eyJ-", "a1=", "://a:", "password=", "secret=\"", "a1234567890123456%",
		"-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----\n", "Private-Lines:", "MIIEowIBAAKCAQEA=", "token=a1b2c3d4e5f6g7h8%",
		"key,", "pw\n", "secrets:\n ", "kind: Secret\n", `"kind":"Secret"{`, "INTO t (pw) VALUES (", "a,password\n", "token:\r", "db a/b@c ", "a/", `a/"`,
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit[:min(len(unit), 16)], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
}
