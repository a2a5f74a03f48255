// Gives each word its shape: "McDonald-2" becomes "XxXx-d".
for token in tokens {
    let shape = "";
    let last = ' ';
    for letter in token.form {
        let kind = if letter != letter.to_upper() {
            'x'
        } else if letter != letter.to_lower() {
            'X'
        } else if letter >= '0' && letter <= '9' {
            'd'
        } else {
            letter
        };
        if kind != last {
            shape += kind;
            last = kind;
        }
    }
    token.set_feature("Shape", shape);
}
