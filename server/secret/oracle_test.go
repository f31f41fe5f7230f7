package secret

import (
	"regexp"
	"strings"
	"testing"
)

func TestMasksOracleLogons(t *testing.T) {
	withHost := []string{
		`jdbc:oracle:thin:scott/§@host`,
		`url = "jdbc:oracle:oci:scott/§@//db.acme.io:1521/shop";`,
		`<url>jdbc:oracle:thin:c##app/§@(DESCRIPTION=(ADDRESS=(HOST=h)))</url>`,
		`sqlplus scott/§@db`,
		`SQLPLUS -S -L "sys/§@prod as sysdba" @setup.sql`,
		"sqlplus -s \\\n  ${APP_USER}/§@${TARGET}",
		`sqlplus app_/§@prod`,
		`sqlplus $(DB_USER)/§@prod`,
		`sqlplus app[batch]/§@10.0.0.7`,
		`sqlplus 'scott/"§"@prod'`,
		`sqlplus scott/\"§\"@prod`,
		`expdp system/§@prod full=y`,
		`sqlldr userid=scott/§@prod control=a.ctl`,
		`rman target sys/§@prod catalog rco/§@cat`,
		`CONNECT scott/§@prod;`,
		`cx_Oracle.connect("scott/§@localhost/shop")`,
		`sql.Open("godror", "scott/§@prod")`,
		`ORACLE_DSN=scott/§@prod`,
		`target: scott/§@host:1521/shop`,
		`target: scott/§@//host/shop`,
	}
	withoutHost := []string{`sqlplus -s scott/§ @setup.sql`, `sqlplus sys/§ as sysdba`, `conn scott/§;`, `sqlldr userid=scott/§ direct=y`}
	shortHost := regexp.MustCompile(`\]@(db|prod)\b`)
	check := func(forms []string, passwords ...string) {
		for _, form := range forms {
			for _, password := range passwords {
				want := strings.ReplaceAll(form, "§", Marker)
				got := Mask(strings.ReplaceAll(form, "§", password))
				// After a sign-in command, a short host may pass for a part of the password.
				withoutHost := shortHost.ReplaceAllString(want, "]")
				if (got != want && got != withoutHost) || Mask(got) != got {
					t.Errorf("with %s, got\n%s\nwant\n%s", password, got, want)
				}
			}
		}
	}
	check(withHost, "S3cr3t", "tiger", "w#lc_me$1")
	check(withoutHost, "S3cr3t", "w#lc_me$1")
	check([]string{`sqlplus 'scott/"§"@prod'`}, "p@s/s w0rd")
	check([]string{`sqlplus scott/§@prod`}, "p@ss1")
}

func TestLeavesWhatLooksLikeALogonAlone(t *testing.T) {
	for _, text := range []string{
		`jdbc:oracle:thin:@//host:1521/shop`, `sqlplus / as sysdba`, `sqlplus /@wallet`, `sqlplus /nolog @sql/setup1.sql`,
		`sqlplus user/password@db`, `sqlplus $DB_USER/$DB_PASS@db`, `sqlplus scott/${PW}@db`, `sqlplus scott/<password>@db`,
		`connect scott/&pw@db`, `dsn = "%s/%s@%s"`, `dsn = f"{user}/{pw}@{host}"`, `dsn = "scott/" + pw + "@db"`, `dsn = "scott/"+pw+"@db"`,
		"name: Connect to Oracle\nuses: oracle-actions/setup-java@v1", "name: Test the database\nuses: acme/migrate@main",
		`npm install oracle @oracle/oraclejet@16 db/driver@^2 db/cli@latest`, `db: library/postgres@sha256:9f86d081884c`,
		`Fix the database, as in acme/shop@9f86d08`, `go get github.com/godror/godror@none`, `connect: icons/plug@2x.png`,
		`kinit host/admin@ACME.IO`, `connect client/server pairs`, `connect TCP/IPv6 sockets`, `sqlplus scripts/setup1.sql`, `y = a/b@c`,
		"name: Set up db\nuses: acme/toolchain@nightly", `jdbc:hive2://h:10000/db;principal=hive/_HOST@ACME.IO`, `db = dZ/m@W.T`,
		`exp = bits/scale10`, `conn = total/1000000`,
	} {
		if got := Mask(text); got != text {
			t.Errorf("%s\nbecame\n%s", text, got)
		}
	}
}
