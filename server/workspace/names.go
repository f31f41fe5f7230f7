package workspace

import (
	"path"
	"slices"
	"strings"
)

// Every function here takes a name in lower case.

// skippedName reports whether a name is left out unless the settings include it.
func skippedName(name string, isDir bool) bool {
	switch name {
	case "node_modules", "build", "vendor", "__pycache__":
		return isDir
	}
	return name[0] == '.' || strings.Contains(name, "\n") // it could pose as more lines of a result
}

// credentialFolder reports whether nothing in a folder may ever be read.
// Git's own folder is one: it holds every ignored secret ever committed, and
// remotes with their tokens.
func credentialFolder(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", ".jj", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".gcloud", ".oci",
		".password-store", ".secrets", ".credentials", ".env", ".envs", ".terraform", ".terraform.d", ".pki":
		return true
	}
	return false
}

// credentialFile reports whether a file's name says that it holds credentials.
func credentialFile(name string) bool {
	name = strings.Trim(name, "#~ ") // editors' backups
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	if original := withoutCopyMark(name); original != name {
		return credentialFile(original)
	}
	if original := withoutCopyMark(stem); original != stem {
		return credentialFile(original + ext)
	}
	switch name {
	case ".git", ".envrc", ".flaskenv", ".dev.vars", ".netrc", "_netrc", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc",
		".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf", "htpasswd", ".git-credentials", ".gitcookies", ".dockercfg",
		".dockerconfigjson", ".s3cfg", ".boto", ".vault-token", ".vault_pass", ".terraformrc", ".authinfo", ".claude.json",
		"kubeconfig", "rclone.conf", "auth.json", "token.json", "oauth_creds.json", "local.settings.json", "wp-config.php",
		"keystore.properties", "key.properties", "shadow", "wallet.dat":
		return true
	}
	switch strings.TrimRight(ext, "0123456789-") { // .bak2, .1, .2024-01-31, .base64
	case ".", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".tmp", ".copy", ".local", ".enc", ".b", ".base":
		if stem != "" && credentialFile(stem) {
			return true
		}
	}
	switch ext {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".pkcs8", ".pkcs12", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab",
		".keychain", ".keychain-db", ".gpg", ".pgp", ".asc", ".ovpn", ".tfvars", ".tfstate", ".kubeconfig", ".htpasswd",
		".secret", ".secrets", ".credentials", ".token", ".publishsettings":
		return true
	}
	if strings.HasPrefix(name, ".env") && !strings.HasPrefix(name, ".envi") || strings.HasSuffix(name, "_history") && name[0] == '.' {
		return true
	}
	if sourceExtension(ext) {
		return false // credentials.go, id_rsa_test.py
	}
	for _, key := range [...]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_", ".env.", ".tfvars.", ".tfstate."} {
		if strings.Contains(name, key) {
			return true
		}
	}
	switch ext {
	case "":
		return credentialWord(name) || holdsOneSecret(name) || strings.HasPrefix(name, "kubeconfig-") ||
			strings.HasSuffix(name, "_rsa") || strings.HasSuffix(name, "_ed25519") || strings.HasSuffix(name, "_ecdsa")
	case ".txt":
		return credentialWord(stem) || holdsOneSecret(stem)
	case ".json", ".jsonc":
		return credentialWord(stem) || googleKey(stem)
	case ".yaml", ".yml", ".toml", ".ini", ".xml", ".properties", ".csv", ".conf", ".cfg", ".config", ".plist", ".xcconfig":
		return credentialWord(stem) || stem == "kubeconfig"
	}
	return strings.HasPrefix(name, "env.") && ext != ".example" && ext != ".sample" // env.production
}

// withoutCopyMark undoes what browsers and file managers add to a second copy.
func withoutCopyMark(name string) string {
	if !strings.Contains(name, " ") {
		return name
	}
	bare := strings.TrimRight(name, "0123456789() ")
	if original, ok := strings.CutSuffix(bare, " copy"); ok {
		return strings.TrimSuffix(original, " -")
	}
	if bare != "" && strings.HasPrefix(name[len(bare):], " ") {
		return bare
	}
	return name
}

// holdsOneSecret reports whether a plain file is named like db_password. It has
// no name beside the value by which masking could know it.
func holdsOneSecret(stem string) bool {
	last := stem[strings.LastIndexAny(stem, "._-")+1:]
	return last == "password" || last == "token" || strings.HasSuffix(stem, "secret_key") || strings.HasSuffix(stem, "api_key")
}

// inSecretsFolder reports whether a path is a data file in a folder such as
// Docker Compose's secrets. A package of that name keeps its source and manifest.
func inSecretsFolder(file string) bool {
	dir, name := path.Split(file)
	if !strings.HasSuffix(dir, "/secrets/") && !strings.HasSuffix(dir, "/credentials/") {
		return false
	}
	return slices.Contains([]string{"", ".txt", ".json", ".yaml", ".yml"}, path.Ext(name)) &&
		!slices.Contains([]string{"package.json", "tsconfig.json", "makefile", "dockerfile", "build", "license", "readme", "cmakelists.txt"}, name)
}

// credentialWord reports whether a data file is named like secrets.prod,
// secrets-dev or aws-credentials.
func credentialWord(stem string) bool {
	if cut := strings.LastIndexAny(stem, "_- "); cut > 0 {
		switch stem[cut+1:] {
		case "prod", "production", "stage", "staging", "dev", "development", "local", "live", "backup", "old":
			stem = stem[:cut]
		}
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(stem, "."), ".")
	for _, word := range [...]string{first, stem[strings.LastIndexAny(stem, "._-")+1:]} {
		switch word {
		case "secret", "secrets", "credential", "credentials", "creds", "passwords", "accesskeys",
			"apikey", "apikeys", "api_key", "api_keys", "private_key", "privatekey":
			return true
		}
	}
	return false
}

// googleKey reports whether a JSON file has one of the names that Google's
// consoles and guides give to keys.
func googleKey(stem string) bool {
	for _, part := range [...]string{"client_secret", "service-account", "service_account", "serviceaccount", "firebase-adminsdk"} {
		if strings.Contains(stem, part) {
			return true
		}
	}
	return false
}

func sourceExtension(ext string) bool {
	switch ext {
	case ".go", ".rs", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java", ".kt", ".scala", ".swift", ".m", ".py", ".pyi",
		".rb", ".php", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".dart", ".ex", ".exs", ".erl",
		".hs", ".ml", ".clj", ".lua", ".pl", ".pm", ".r", ".jl", ".zig", ".nim", ".sh", ".ps1", ".md", ".mdx", ".rst", ".html":
		return true
	}
	return false
}

// binaryName spares opening files whose names say that they hold no text.
func binaryName(name string) bool {
	switch path.Ext(name) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".icns", ".bmp", ".tiff", ".pdf", ".mp3", ".mp4", ".mov", ".wav",
		".zip", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".tar", ".jar", ".ttf", ".otf", ".woff", ".woff2",
		".exe", ".dll", ".so", ".dylib", ".o", ".a", ".syso", ".class", ".pyc", ".wasm", ".sqlite", ".gguf", ".safetensors":
		return true
	}
	return false
}
