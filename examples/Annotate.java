import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import wordkin.v1.AnnotateRequest;
import wordkin.v1.Sentence;
import wordkin.v1.SentenceResult;
import wordkin.v1.WordkinGrpc;

/** Prints each word's FEATS. Usage: java Annotate HOST:PORT FORM/LEMMA... */
public class Annotate {
    public static void main(String[] arguments) {
        Sentence.Builder sentence = Sentence.newBuilder();
        for (int index = 1; index < arguments.length; index++) {
            String[] word = arguments[index].split("/");
            sentence.addForm(word[0]).addLemma(word[1]);
        }
        ManagedChannel channel = ManagedChannelBuilder.forTarget(arguments[0]).usePlaintext().build();
        AnnotateRequest request = AnnotateRequest.newBuilder().addSentences(sentence).build();
        SentenceResult result = WordkinGrpc.newBlockingStub(channel).annotate(request).getResults(0);
        channel.shutdownNow();
        if (result.hasError()) {
            throw new IllegalArgumentException(result.getError().getMessage());
        }
        result.getSentence().getFeatsList().forEach(System.out::println);
    }
}
